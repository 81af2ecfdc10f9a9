//! Every rewrite is cut short after each of its steps in turn.

use std::collections::BTreeMap;
use std::os::unix::ffi::OsStrExt;

use tempfile::TempDir;

use super::*;
use crate::Git;

type Files = BTreeMap<PathBuf, String>;

/// Edits, an addition, a removal, a file that becomes a folder and back, a link, and odd names.
const OLD: &[(&[u8], &str)] = &[
    (b"edited", "old"),
    (b"gone/deep/file", "old"),
    (b"to-folder", "old"),
    (b"to-file/inner", "old"),
    (b"link", "-> edited"),
    (b"caf\xe9\n", "old"),
    (b"same", "same"),
];
const NEW: &[(&[u8], &str)] = &[
    (b"edited", "new"),
    (b"made/deep/file", "new"),
    (b"to-folder/inner", "new"),
    (b"to-file", "new"),
    (b"link/inner", "new"),
    (b"caf\xe9\n", "-> same"),
    (b"same", "same"),
];

fn files(listed: &[(&[u8], &str)]) -> Files {
    listed.iter().map(|(name, text)| (path_of(name), (*text).to_owned())).collect()
}

fn read(root: &Path) -> Files {
    let (mut waiting, mut files) = (vec![PathBuf::new()], Files::new());
    while let Some(name) = waiting.pop() {
        let path = root.join(&name);
        if let Ok(target) = fs::read_link(&path) {
            files.insert(name, format!("-> {}", target.display()));
        } else if path.is_file() {
            files.insert(name, fs::read_to_string(path).unwrap());
        } else if path.is_dir() && name != Path::new(".git") {
            waiting.extend(fs::read_dir(path).unwrap().map(|entry| name.join(entry.unwrap().file_name())));
        }
    }
    files
}

/// A checkout of `main` at the old files, with the new ones in a later commit.
struct Checkout {
    folder: TempDir,
    repo: Repo,
    commits: [String; 2],
}

impl Checkout {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Git::new(folder.path(), ["init", "--quiet", "-b", "main", "repo"]).text().unwrap();
        let repo = Repo::discover(&folder.path().join("repo")).unwrap().unwrap();
        let mut parent = None::<String>;
        let commits = [OLD, NEW].map(|listed| {
            repo.git(["clean", "-dfq"]).text().unwrap();
            for (name, text) in files(listed) {
                let path = repo.root().join(name);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                text.strip_prefix("-> ")
                    .map_or_else(|| fs::write(&path, &text), |to| symlink(to, &path))
                    .unwrap();
            }
            let tree = repo.snapshot().unwrap().tree;
            let commit = repo.commit(&tree, parent.as_deref().as_slice(), "step").unwrap();
            parent.insert(commit).clone()
        });
        repo.git(["clean", "-dfq"]).text().unwrap();
        repo.git(["reset", "--hard", &commits[0]]).text().unwrap();
        Self { folder, repo, commits }
    }

    /// What is still to do to reach the new files.
    fn plan(&self, is_merge: bool, kept: &str) -> Rewrite<'_> {
        let (repo, [old, new]) = (&self.repo, &self.commits);
        if is_merge {
            return repo
                .plan_fast_forward("main", [&repo.resolve("HEAD").unwrap().unwrap(), new], Path::new(kept))
                .unwrap();
        }
        let deltas = repo.diff(old, new).unwrap();
        let found = repo.find(deltas.iter().map(|delta| &delta.name), false).unwrap();
        let edits =
            found.into_iter().zip(deltas.iter().map(|delta| delta.head.as_ref().and_then(Version::of)));
        let edits = edits.filter(|(found, new)| !repo.holds(found, new.as_ref()).unwrap());
        Rewrite::new(repo, edits.collect(), &self.folder.path().join(kept))
    }
}

/// Calls `then` with a checkout after each prefix of the steps, and whether that reached the commit.
fn after_each_step(then: impl Fn(&Checkout, bool, bool)) {
    for is_merge in [false, true] {
        let steps = Vec::from_iter(Checkout::new().plan(is_merge, "kept").steps());
        for taken in (0..=steps.len()).map(|count| &steps[..count]) {
            let checkout = Checkout::new();
            let rewrite = checkout.plan(is_merge, "kept");
            taken.iter().for_each(|step| rewrite.take(*step).unwrap());
            then(&checkout, is_merge, taken.contains(&Step::Commit));
        }
    }
}

#[test]
fn a_kill_at_any_step_tears_no_file_and_a_second_try_finishes() {
    let (old, new) = (files(OLD), files(NEW));
    after_each_step(|checkout @ Checkout { repo, commits, folder }, is_merge, is_committed| {
        let is_staged = |name: &Path| name.file_name().unwrap().as_bytes().starts_with(b".proofrun-");
        let now = read(repo.root());
        for name in now.keys().chain(old.keys()).filter(|name| !is_staged(name)) {
            let is_swapped = || name.starts_with("to-folder") || name.starts_with("link");
            assert!([old.get(name), new.get(name)].contains(&now.get(name)) || is_swapped(), "{name:?}");
        }
        repo.recover().unwrap();
        assert_eq!(&read(repo.root()), if is_committed { &new } else { &old });
        if is_merge {
            assert_eq!(repo.resolve("main").unwrap().unwrap(), commits[usize::from(is_committed)]);
            assert_eq!(repo.git(["status", "--porcelain"]).text().unwrap(), "");
        }
        checkout.plan(is_merge, "again").run().unwrap();
        assert_eq!((read(repo.root()), repo.has_intent()), (new.clone(), false));
        assert!(!repo.root().join("gone").exists());
        if !is_merge {
            let mut kept = read(&folder.path().join(if is_committed { "kept" } else { "again" }));
            kept.insert("same".into(), "same".into());
            assert_eq!(kept, old);
        }
    });
}

#[test]
fn what_the_person_writes_after_a_kill_at_any_step_stays() {
    after_each_step(|Checkout { repo, .. }, _, _| {
        let names = ["edited", "gone/deep/file", "made/deep/file"].map(|name| repo.root().join(name));
        for name in &names {
            fs::create_dir_all(name.parent().unwrap()).unwrap();
            fs::write(name, "the person's").unwrap();
        }
        repo.recover().unwrap();
        assert_eq!(names.map(|name| fs::read_to_string(name).unwrap()), ["the person's"; 3]);
        assert!(!format!("{:?}", read(repo.root())).contains(".proofrun-"));
    });
}

#[test]
fn a_commit_after_a_kill_at_any_step_leaves_the_branch_and_its_files_agreed() {
    after_each_step(|Checkout { repo, .. }, is_merge, is_committed| {
        let staged = repo.git(["write-tree"]).text().unwrap();
        let commit = repo.commit(&staged, &["HEAD"], "the person's").unwrap();
        repo.git(["update-ref", "HEAD", &commit]).text().unwrap();
        repo.recover().unwrap();
        assert!(!is_merge || repo.git(["status", "--porcelain"]).text().unwrap().is_empty());
        assert!(!is_committed || read(repo.root()) == files(NEW));
    });
}

#[test]
fn a_file_that_cannot_be_staged_or_is_in_the_way_leaves_all_as_it_was() {
    let count = Checkout::new().plan(true, "").edits.len();
    for (index, is_merge) in (0..count).flat_map(|index| [(index, false), (index, true)]) {
        let checkout = Checkout::new();
        let mut rewrite = checkout.plan(is_merge, "kept");
        rewrite.intent.targets[index].staged = "no/such/folder".into();
        assert!(matches!(rewrite.run(), Err(Error::File { .. })));
        assert_eq!((read(checkout.repo.root()), checkout.repo.has_intent()), (files(OLD), false));
    }
    for obstacle in ["edited", "made", "made/deep/file", "to-file/mine"] {
        let checkout = Checkout::new();
        let (rewrite, root) = (checkout.plan(true, ""), checkout.repo.root());
        fs::create_dir_all(root.join(obstacle).parent().unwrap()).unwrap();
        fs::write(root.join(obstacle), "the person's").unwrap();
        let before = read(root);
        assert!(
            matches!(rewrite.run(), Err(Error::InTheWay(paths)) if paths == [Path::new(obstacle)]),
            "{obstacle}"
        );
        assert_eq!(read(root), before);
    }
}
