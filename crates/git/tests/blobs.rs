//! Blobs that are asked for ahead never get out of step with their ids.

use proofrun_git::Repo;

#[test]
fn each_id_gets_its_own_content_whatever_was_announced() {
    let folder = tempfile::tempdir().unwrap();
    let repo = Repo::private(folder.path(), &folder.path().join("objects.git")).unwrap();
    let content = |n: usize| format!("{n}\n").repeat(if n == 70 { 100_000 } else { n }).into_bytes();
    let mut ids: Vec<_> = (0..80).map(|n| repo.store("blob", content(n)).unwrap()).collect();
    ids[5] = "1".repeat(ids[0].len());

    let mut blobs = repo.blobs().unwrap();
    for order in [Vec::from_iter(0..80), vec![0, 1, 3, 2, 70, 79, 4]] {
        blobs.announce(ids.clone());
        for n in order {
            let read = blobs.read_up_to(&ids[n], 1000);
            match n {
                5 => assert!(read.unwrap_err().to_string().contains("is missing")),
                70 => assert_eq!(read.unwrap(), None),
                _ => assert_eq!(read.unwrap(), Some(content(n)), "blob {n}"),
            }
        }
    }
}
