//! Lua's standard library, less what reaches outside or differs from run to run.

use std::cmp::Ordering;
use std::rc::Rc;
use std::sync::LazyLock;

use mlua::{Lua, LuaOptions, StdLib, Table, Value};

use super::plain::Plain;
use super::source;
use super::state::Meter;

static PRELUDE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    source::bytecode("library", include_str!("library.lua")).expect("the library is valid Lua")
});

/// A new state, and the functions that `library.lua` keeps from scripts.
pub(super) fn open(meter: &Rc<Meter>) -> mlua::Result<(Lua, Table)> {
    let parts = StdLib::MATH | StdLib::STRING | StdLib::TABLE | StdLib::COROUTINE;
    let lua = Lua::new_with(parts, LuaOptions::new())?;
    portable_mathematics(&lua)?;
    let meter = meter.clone();
    let keys = lua.create_function(move |_, table: Table| {
        let keys = sorted_keys(&table)?;
        meter.charge(keys.len())?;
        Ok(keys.into_iter().collect::<Plain>())
    })?;
    let private = source::load(&lua, &PRELUDE)?.call(keys)?;
    Ok((lua, private))
}

/// The system's functions differ in their last digit from one machine to another.
fn portable_mathematics(lua: &Lua) -> mlua::Result<()> {
    let math: Table = lua.globals().get("math")?;
    let functions = [
        ("exp", libm::exp as fn(f64) -> f64),
        ("log10", libm::log10),
        ("sin", libm::sin),
        ("cos", libm::cos),
        ("tan", libm::tan),
        ("asin", libm::asin),
        ("acos", libm::acos),
        ("sinh", libm::sinh),
        ("cosh", libm::cosh),
        ("tanh", libm::tanh),
    ];
    for (name, function) in functions {
        math.set(name, lua.create_function(move |_, x: f64| Ok(function(x)))?)?;
    }
    math.set("pow", lua.create_function(|_, (x, y): (f64, f64)| Ok(libm::pow(x, y)))?)?;
    let atan = |_: &Lua, (y, x): (f64, Option<f64>)| Ok(libm::atan2(y, x.unwrap_or(1.0)));
    let log = |_: &Lua, (x, base): (f64, Option<f64>)| {
        Ok(match base {
            None => libm::log(x),
            Some(2.0) => libm::log2(x),
            Some(10.0) => libm::log10(x),
            Some(base) => libm::log(x) / libm::log(base),
        })
    };
    math.set("atan", lua.create_function(atan)?)?;
    math.set("atan2", lua.create_function(atan)?)?;
    math.set("log", lua.create_function(log)?)
}

/// Numbers first, then texts, then truth values. Sorted here, it costs the same on every run.
pub(super) fn sorted_keys(table: &Table) -> mlua::Result<Vec<Plain>> {
    let mut keys = Vec::new();
    table.for_each(|key: Value, _: Value| {
        keys.push(Plain::scalar(&key).ok_or_else(|| {
            mlua::Error::runtime(format!(
                "keys of type {} have no fixed order; use numbers or strings as keys",
                key.type_name()
            ))
        })?);
        Ok(())
    })?;
    keys.sort_by(|a, b| match (a.number(), b.number()) {
        (Some(x), Some(y)) if x != y => x.total_cmp(&y),
        _ => a.partial_cmp(b).unwrap_or(Ordering::Equal),
    });
    Ok(keys)
}
