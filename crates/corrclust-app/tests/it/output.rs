use std::fs;

use corrclust_io::{
    Error, Input, Output, Table, TableFormat, check_outputs, read_clusters, write_clusters, write_edits,
};

use crate::{Folder, defaults, read, show};

fn clusters(pairs: &str, format: TableFormat, labels: &[u32]) -> String {
    let mut written = Vec::new();
    write_clusters(&mut written, format, &read(pairs, &defaults()).unwrap().ids, labels).unwrap();
    String::from_utf8(written).unwrap()
}

#[test]
fn clusters_are_named_after_their_smallest_member() {
    assert_eq!(clusters("10 9 1\n9 2 -1\n", TableFormat::Tsv, &[2, 0, 0]), "id\tcluster_id\n2\t2\n9\t9\n10\t9\n");
    let link_job = "source_l,id_l,source_r,id_r,weight\nx,1,a/b,1,-1\n";
    assert_eq!(clusters(link_job, TableFormat::Csv, &[0, 0]), "source,id,cluster_id\na/b,1,a%2Fb/1\nx,1,a%2Fb/1\n");
}

#[test]
fn awkward_ids_join_back_and_do_not_run_in_a_spreadsheet() {
    let pairs = "u,v,w\n=1+1,\" a\",1\n\"# b\",\"c\n\"\"d\"\",\",-1\n-5,id,1\n";
    let (folder, ids, labels) = (Folder::new(), read(pairs, &defaults()).unwrap().ids, [0, 1, 2, 3, 1, 0]);
    for format in [TableFormat::Csv, TableFormat::Tsv, TableFormat::Spreadsheet] {
        let back = read_clusters(&folder.table("clusters", clusters(pairs, format, &labels)), &ids).unwrap();
        assert_eq!((back.labels, back.missing, back.unknown), (labels.into(), vec![], vec![]));
    }
    assert!(clusters(pairs, TableFormat::Csv, &labels).contains("\n=1+1,=1+1\n"));
    assert!(clusters(pairs, TableFormat::Spreadsheet, &labels).contains("\n-5,-5\n'=1+1,'=1+1\n"));
}

#[test]
fn edits_are_the_overruled_pairs() {
    let (dataset, mut edits) = (read("p cep 5 5\n1 2\n2 3\n3 4\n1 5 -2\n2 5 0\n", &defaults()).unwrap(), Vec::new());
    write_edits(&mut edits, &dataset.problem, &dataset.ids, &[0, 0, 0, 1, 0]).unwrap();
    assert_eq!(edits, b"1 5\n3 4\n1 3\n3 5\n");
}

#[test]
fn compressed_files_are_written_by_name_and_read_by_content() {
    let folder = Folder::new();
    for name in ["pairs.gz", "pairs.zst", "pairs.xz"] {
        let path = folder.file(name, "");
        Output::write(&path, |out| Ok(out.write_all("a,b,-1\n".repeat(100).as_bytes())?)).unwrap();
        let packed = fs::read(&path).unwrap();
        assert!(packed.len() < 200);
        assert_eq!(show(&corrclust_app::read(Input::File(&path), &defaults()).unwrap()), "a b | a-b:-1 | 0");
        assert_eq!(read(packed.repeat(2), &defaults()).unwrap().problem.combined_repeats(), 199);
        assert!(read(&packed[..packed.len() - 3], &defaults()).is_err(), "{name} was cut short");
        assert!(corrclust_io::read_links(&Table::File(path), &corrclust_io::Ids::numbered(0)).is_ok());
    }
}

#[test]
fn a_failed_write_leaves_the_old_file_and_no_other() {
    let folder = Folder::new();
    let path = folder.file("out", "old");
    let failure = Output::write(&path, |out| {
        out.write_all(&[0; 1 << 20])?;
        Err(Error::new("failed"))
    });
    assert!(failure.unwrap_err().to_string().ends_with("out: failed"));
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(folder.0.path().read_dir().unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_permissions_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    let (target, link) = (folder.file("target", "old"), folder.0.path().join("link"));
    fs::set_permissions(&target, fs::Permissions::from_mode(0o600)).unwrap();
    symlink("target", &link).unwrap();
    Output::write(&link, |out| Ok(out.write_all(b"new")?)).unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read(&target).unwrap(), b"new");
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    assert!(check_outputs(&[&target], [&*link]).unwrap_err().to_string().contains("also an input"));
    assert!(check_outputs(&[], [&*link, &target]).unwrap_err().to_string().contains("two outputs"));
}
