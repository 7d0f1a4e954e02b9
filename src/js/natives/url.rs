//! Natives that parse and change URLs by the WHATWG standard.

use rquickjs::prelude::Func;
use rquickjs::{Object, Result};
use url::{ParseError, Url, quirks};

use super::Text;

/// In the order of `PARTS` in `lib/url/url.js`.
fn parts_of(url: &Url) -> Vec<String> {
    let getters = [
        quirks::protocol,
        quirks::username,
        quirks::password,
        quirks::host,
        quirks::hostname,
        quirks::port,
        quirks::pathname,
        quirks::search,
        quirks::hash,
    ];
    [url.to_string(), quirks::origin(url)].into_iter().chain(getters.map(|get| get(url).to_owned())).collect()
}

/// Gives no parts if the host may be an international name, for which the Unicode tables are left out.
fn parse(Text(input): Text, base: Option<Text>) -> Option<Vec<String>> {
    let base = base.map(|base| base.0);
    let may_be_international = |text: &String| !text.is_ascii() || text.to_lowercase().contains("xn--");
    let parsed = base.as_deref().map(Url::parse).transpose();
    match parsed.and_then(|base| Url::options().base_url(base.as_ref()).parse(&input)) {
        Ok(url) => Some(parts_of(&url)),
        Err(ParseError::IdnaError) if base.iter().chain([&input]).any(may_be_international) => {
            Some(Vec::new())
        }
        Err(_) => None,
    }
}

/// A value that does not fit is ignored.
fn change(href: String, part: String, Text(value): Text) -> Option<Vec<String>> {
    let mut url = Url::parse(&href).ok()?;
    match &*part {
        "protocol" => _ = quirks::set_protocol(&mut url, &value),
        "username" => _ = quirks::set_username(&mut url, &value),
        "password" => _ = quirks::set_password(&mut url, &value),
        "host" => _ = quirks::set_host(&mut url, &value),
        "hostname" => _ = quirks::set_hostname(&mut url, &value),
        "port" => _ = quirks::set_port(&mut url, &value),
        "pathname" => quirks::set_pathname(&mut url, &value),
        "search" => quirks::set_search(&mut url, &value),
        _ => quirks::set_hash(&mut url, &value),
    }
    Some(parts_of(&url))
}

pub(super) fn install(host: &Object<'_>) -> Result<()> {
    host.set("parseUrl", Func::from(parse))?;
    host.set("changeUrl", Func::from(change))
}
