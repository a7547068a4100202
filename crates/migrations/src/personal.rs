//! Whether a column's name says that it holds personal data.
//!
//! The last words of a name say what a column holds: `billing_email` is an email, `email_template_id` is an id.

use sayso_core::wildcard::matches_any_case;

use crate::types::Type;

/// Personal at the end of any name. Words are joined, so `first_name` and `firstname` are one entry.
const ENDINGS: &str = "email emailaddress emailaddr phone phonenumber phoneno telephone mobilenumber cellphone \
    faxnumber msisdn ssn socialsecuritynumber nationalid nationalidnumber nationalinsurancenumber taxid \
    taxpayerid passport passportnumber passportno driverslicense driverlicense driverslicensenumber \
    driverlicensenumber drivinglicence dob dateofbirth birthdate birthday birthyear birthplace placeofbirth \
    firstname lastname middlename surname forename givenname familyname maidenname legalname realname \
    cardholdername cardnumber ccnumber creditcard cvv cvc iban bankaccountnumber ipaddress ipaddr streetaddress \
    addressline postcode postalcode zipcode ethnicity gender salary";
/// Personal alone, or after one of `OWNERS`.
const OWNED: &str = "address addr street ip fullname mobile fax";
const OWNERS: &str = "home billing shipping postal mailing delivery residential work client remote login signin \
    signup registration last request";
/// A column `name` is a person's in a table of these, or after one of them.
const PEOPLE: &str = "user customer person people employee patient contact member student recipient guest";
/// These change the form of a value, not what it is.
const FORMS: &str = "encrypted enc ciphertext hash hashed normalized normalised lower raw new old plain";
/// A name that opens with one of these is of a setting or a count.
const SETTINGS: &str = "is has can should allow allows enable enabled disable show hide send notify use require \
    requires verify receive include num max min no";
/// The addresses and full names in a table of these are not people's.
const THINGS: &str = "server host node device wallet contract token repo repository service peer proxy \
    instance package version";

pub fn is_personal(table: &str, column: &str, kind: Option<&Type>, more: &[String]) -> bool {
    let table = table.rsplit('.').next().unwrap_or_default();
    let is_named = |pattern: &String| match pattern.contains('.') {
        true => matches_any_case(pattern, &format!("{table}.{column}")),
        false => matches_any_case(pattern, column),
    };
    more.iter().any(is_named) || !kind.is_some_and(Type::is_flag) && is_personal_name(table, column)
}

fn is_personal_name(table: &str, column: &str) -> bool {
    let mut words = words(column);
    while words.pop_if(|word| has(FORMS, word)).is_some() {}
    if words.first().is_none_or(|word| has(SETTINGS, word)) {
        return false;
    }
    let subject = table.rsplit('_').next().unwrap_or_default().replace("ies", "y");
    let is_of = |list| has(list, &subject) || subject.strip_suffix('s').is_some_and(|one| has(list, one));
    (words.len().saturating_sub(4)..words.len()).filter_map(|at| words.split_at_checked(at)).any(
        |(before, end)| {
            let end = end.concat();
            match before.last() {
                // As in `invite_by_email` and `server_ip_address`.
                Some(word) if has("by via per on", word) || has(THINGS, word) && word != "device" => false,
                Some(word) if has(OWNED, &end) => has(OWNERS, word) || has(PEOPLE, word),
                // `user_name` is as often a login.
                Some(word) if end == "name" => has(PEOPLE, word) && word != "user",
                None if has(OWNED, &end) || end == "ipaddress" => !is_of(THINGS),
                None if end == "name" => is_of(PEOPLE),
                _ => has(ENDINGS, &end),
            }
        },
    )
}

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

/// The words of a name in snake or camel case, without its digits.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let (mut chars, mut last) = (name.chars().peekable(), ' ');
    while let Some(char) = chars.next() {
        if char.is_uppercase()
            && (last.is_lowercase() || chars.peek().is_some_and(|next| next.is_lowercase()))
        {
            spaced.push(' ');
        }
        spaced.push(if char.is_alphabetic() { char.to_ascii_lowercase() } else { ' ' });
        last = char;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
