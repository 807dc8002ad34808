//! A disk that is full or rots, and a copy of the database.

use std::fs;
use std::os::unix::fs::{FileExt, PermissionsExt};

use acs::for_tests::store::Store;
use serde_json::json;

use super::*;
use crate::support::driver::{Backend, block_on, check_on, http};

/// No file of the server may reach past this many bytes, which to a writer is a full disk.
#[cfg(target_os = "linux")]
fn limit_files(scene: &Scene, bytes: libc::rlim_t) {
    let limit = libc::rlimit {
        rlim_cur: bytes,
        rlim_max: libc::RLIM_INFINITY,
    };
    let pid = scene.server.pid().cast_signed();
    // SAFETY: the new limit outlives the call, and the old one is not asked for.
    let result = unsafe { libc::prlimit(pid, libc::RLIMIT_FSIZE, &limit, std::ptr::null_mut()) };
    assert_eq!(result, 0);
}

/// From now on acs starts after this line of shell, and a write past the limit is an error and no signal.
fn wrap(scene: &mut Scene, line: &str) {
    let wrapper = scene.server.data_dir().with_file_name("acs");
    let binary = scene.server.binary.display();
    let script = format!("#!/bin/sh\ntrap '' XFSZ\n{line}\nexec '{binary}' \"$@\"\n");
    fs::write(&wrapper, script).unwrap();
    fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755)).unwrap();
    scene.server.binary = wrapper;
}

#[test]
fn doctor_does_not_call_a_database_on_a_full_disk_writable() {
    let mut scene = Scene::new(Backend::Sqlite);
    wrap(&mut scene, "ulimit -f 0");
    let run = scene.server.run(&["doctor"]);
    assert_has(&run.stdout, &["FAILED   database", "FAILED   disk"]);
}

#[test]
fn only_its_owner_can_read_the_database() {
    let scene = Scene::new(Backend::Sqlite);
    for file in ["acs.sqlite", "acs.sqlite-wal"] {
        let file = fs::metadata(scene.server.data_dir().join(file)).unwrap();
        assert_eq!(file.permissions().mode() & 0o777, 0o600);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_server_is_not_ready_while_its_disk_is_full() {
    let mut scene = Scene::new(Backend::Sqlite);
    wrap(&mut scene, "");
    scene.restart();
    scene.wait_until_idle();
    let ready = |scene: &Scene| {
        let answer = http().get(format!("{}/readyz", scene.server.url())).send();
        answer.unwrap().status().as_u16()
    };
    let deliver = |scene: &Scene| {
        let event = scene.github.event("schedule", json!({"action": "sweep"}));
        scene.github.deliver(&event)
    };
    assert_eq!(ready(&scene), 200);
    limit_files(&scene, 0);
    assert_eq!((deliver(&scene), ready(&scene)), (503, 503));
    limit_files(&scene, libc::RLIM_INFINITY);
    crate::support::driver::wait_for("readiness", || ready(&scene) == 200);
    assert_eq!(deliver(&scene), 202);
}

#[test]
fn a_pack_that_rots_without_a_change_of_size_or_time_is_fetched_again() {
    let mut scene = Scene::new(Backend::Sqlite);
    // The pack starts with the commit, and ends with the files.
    for percent in [10, 45, 80] {
        let repo = healthy(&scene, &format!("acme/shop-{percent}"));
        scene.sweep(&[]);
        let installation = scene.github.installation_id("acme");
        let packs = format!("clones/{installation}/{}/git/objects/pack", repo.id);
        for file in fs::read_dir(scene.server.data_dir().join(packs)).unwrap() {
            let path = file.unwrap().path();
            if path.extension().unwrap() == "pack" {
                let before = fs::metadata(&path).unwrap();
                fs::set_permissions(&path, fs::Permissions::from_mode(0o644)).unwrap();
                let pack = fs::File::options().write(true).open(&path).unwrap();
                pack.write_all_at(&[0xff; 60], before.len() * percent / 100)
                    .unwrap();
                pack.set_modified(before.modified().unwrap()).unwrap();
            }
        }
        let pull = breaking_pull(&repo);
        scene.settle(CHECK_AND_COMMENT);
        assert_eq!(
            check_on(&repo, &repo.head("rename"))["conclusion"],
            "failure"
        );
        assert_has(&only_comment(&repo, pull), &["src/bill.py"]);
    }
}

#[test]
fn after_a_clean_stop_the_database_file_alone_holds_everything() {
    let mut scene = Scene::new(Backend::Sqlite);
    healthy(&scene, "acme/shop");
    scene.sweep(&[]);
    scene.server.signal("TERM");
    assert!(scene.server.wait_for_exit().success());
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("copy.sqlite");
    fs::copy(scene.server.data_dir().join("acs.sqlite"), &copy).unwrap();
    let store = block_on(Store::sqlite(&copy)).unwrap();
    assert_eq!(block_on(store.repositories()).unwrap().len(), 1);
}
