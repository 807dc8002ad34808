//! Claude plugins and marketplaces.

use super::data::{items, string};
use super::{Facts, Package};

pub(super) fn plugin(facts: &Facts, package: &mut Package) -> Option<()> {
    let json = facts.data(&package.manifest)?;
    package.describe(&json);
    Some(())
}

pub(super) fn marketplace(facts: &Facts, package: &mut Package) -> Option<()> {
    let json = facts.data(&package.manifest)?;
    let field = |key: &str| string(&json["metadata"][key]).or_else(|| string(&json[key]));
    package.name = string(&json["name"]);
    package.version = field("version");
    package.description = field("description");
    package.members = items(&json["plugins"])
        .filter_map(|plugin| string(&plugin["name"]))
        .collect();
    Some(())
}
