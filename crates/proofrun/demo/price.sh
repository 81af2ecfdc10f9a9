#!/bin/sh
# discount CENTS PERCENT prints the price after the discount.
discount() {
    echo $(($1 - $2))
}
