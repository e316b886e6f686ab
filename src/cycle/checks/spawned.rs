//! `names_items`: a Spawned Work Items section names real items, or says why there are none.

use crate::cycle::inspection::Inspection;
use crate::error::Result;
use crate::store::text;
use crate::work::id::ItemId;

/// "None", "no", "nothing" and "not", in English and in other languages of the Latin script.
#[rustfmt::skip]
const DENIALS: &[&str] = &[
    "none", "no", "nothing", "not", "skipped",
    "aucun", "aucune", "rien", "pas",
    "kein", "keine", "keinen", "keiner", "keins", "nicht", "nichts",
    "ningún", "ninguno", "ninguna", "nada", "nenhum", "nenhuma", "não",
    "nessun", "nessuno", "nessuna", "niente", "nulla",
    "geen", "niet", "niets", "ingen", "inga", "inget", "inte", "ikke", "ei",
    "brak", "nie", "żaden", "żadnych", "žádný", "žádné", "není", "nincs", "nem", "niciun", "nimic",
    "yok", "değil", "không", "tidak",
];

/// Why a Spawned Work Items section does not do, if it does not.
pub fn fault(inspection: &Inspection<'_>, own: &str) -> Result<Option<String>> {
    let is_id_char = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let own_prefixes = [
        inspection.workspace.config.id_prefix.as_str(),
        inspection.item.id.split('-').next().unwrap_or(""),
    ];
    let (mut named, mut ghosts) = (0, Vec::new());
    for line in own.lines() {
        let words = line
            .split(|c| !is_id_char(c))
            .map(|word| word.trim_matches(['.', '-', '_']))
            .filter(|word| !word.is_empty());
        for (index, word) in words.filter(|word| *word != "x").enumerate() {
            let has_own_prefix =
                word.split_once('-').is_some_and(|(prefix, _)| own_prefixes.contains(&prefix));
            if word.eq_ignore_ascii_case(&inspection.item.id)
                || !(has_own_prefix || ItemId::is_plausible(word))
            {
                continue;
            }
            // `UTF-8` in a sentence is no ID; at the head of a list entry, or with our prefix, it is.
            match inspection.facts.has_item(&ItemId::new(word))? {
                true => named += 1,
                false if has_own_prefix || (index == 0 && line.starts_with(['-', '*', '|'])) => {
                    ghosts.push(word)
                }
                false => {}
            }
        }
    }
    if !ghosts.is_empty() {
        return Ok(Some(format!("names {}, which is no item", text::some_of(&ghosts, 5))));
    }
    if named == 0 && !says_why_none(own) {
        return Ok(Some("names no item, and does not say why there is none".into()));
    }
    Ok(None)
}

/// Whether the text is a "none" with a reason after it.
fn says_why_none(text: &str) -> bool {
    let lower = text.to_lowercase();
    if lower.contains("none yet") {
        return false;
    }
    // sprag has no words for other scripts, so there any sentence is taken at its word.
    if is_in_another_script(text) {
        return text.len() >= 12;
    }
    let words: Vec<&str> =
        lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.len() >= 3 && words.iter().any(|word| DENIALS.contains(word))
}

/// Whether most of it is in a script other than the Latin one.
fn is_in_another_script(text: &str) -> bool {
    let is_latin = |c: char| c < '\u{250}' || ('\u{1e00}'..='\u{1eff}').contains(&c);
    let letters = text.chars().filter(|c| c.is_alphabetic());
    // Bytes are counted, since one ideograph stands for several Latin letters.
    let (latin, other): (String, String) = letters.partition(|&c| is_latin(c));
    other.len() > latin.len()
}

#[cfg(test)]
mod tests {
    use super::says_why_none;

    #[test]
    fn a_reason_for_none_needs_a_denial_and_not_just_an_accent() {
        for (text, expected) in [
            ("None: the fix is in this item", true),
            ("No café needs any", true),
            ("Aucun, le problème est résolu", true),
            ("Keine, der Fehler ist behoben", true),
            ("Не нужны, ошибка исправлена", true),
            ("不需要，parser 已修复", true),
            ("See the café menu", false),
            ("Zoë's naïve résumé", false),
            ("See the 寿司 menu for more", false),
            ("Latency is 5 μs at most", false),
            ("None yet, café later", false),
            ("Aucun", false),
            ("无", false),
        ] {
            assert_eq!(says_why_none(text), expected, "{text}");
        }
    }
}
