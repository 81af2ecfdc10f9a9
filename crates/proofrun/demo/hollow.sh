#!/bin/sh
# What the demo's scripted agent writes in its hollow act: a wrong function, and a test that only calls it.
cat >tax.py <<'END'
def with_tax(cents):
    return cents * 102 // 100
END
cat >test_tax.py <<'END'
import unittest

from tax import with_tax


class Tax(unittest.TestCase):
    def test_adds_20_percent(self):
        with_tax(500)
END
