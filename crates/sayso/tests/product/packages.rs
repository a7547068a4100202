//! The archive and the .deb, made from this build and unpacked in a scratch home.

use crate::world::World;

#[test]
fn each_package_decides_outside_the_checkout() {
    let world = World::new();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/package");
    world.sh(&format!(
        "'{script}' '{}' ~/out; cd ~/out; tar xzf *.tar.gz; dpkg-deb --raw-extract *.deb deb",
        env!("CARGO_BIN_EXE_sayso")
    ));
    for prefix in ["sayso-*-linux", "deb/usr"] {
        assert!(
            world
                .sh(&format!("~/out/{prefix}/bin/sayso decide -- 'rm notes.txt' || true"))
                .starts_with("ask: cannot be undone")
        );
        world.sh(&format!("cd ~/out/{prefix}/share; grep -q userns, sayso/apparmor; ls man/man1/sayso-decide.1.gz zsh/*/_sayso doc/sayso/schemas/policy.json"));
    }
    assert!(world.sh("dpkg-deb --field ~/out/*.deb Depends").contains("libc6"));
}
