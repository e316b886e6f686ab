//! The arguments of Rust's macros, which the grammar leaves as tokens and rustfmt formats all the same.

use super::node::Node;

/// Turns tokens in brackets into `parens`, `brackets` or `braces`, with an `element` between commas.
pub fn tidy(mut tree: Node) -> Node {
    let mut tokens = std::mem::take(&mut tree.children);
    tokens.retain(|token| token.kind != "doc");
    tree.kind = match tokens.first().map(|open| open.text.as_str()) {
        Some("(") => "parens",
        Some("[") => "brackets",
        Some("{") => "braces",
        _ => return Node { children: tokens, ..tree },
    };
    tokens.pop();
    let mut element: Vec<Node> = Vec::new();
    let mut ends_in_comma = false;
    for mut token in tokens.into_iter().skip(1) {
        ends_in_comma = token.is_token(",");
        let previous = element.last();
        let is_arm = token.kind == "braces" && previous.is_some_and(|last| last.is_token("=>"));
        let is_closure = token.kind == "braces"
            && previous.is_some_and(|last| last.is_token("|") || last.is_token("||"));
        if token.kind == "brackets" && previous.is_some_and(|last| last.is_token("!")) {
            token.kind = "parens";
        }
        if token.kind == "parens" && previous.is_some_and(is_callable) {
            token.text.clear();
        }
        if (is_arm || is_closure) && is_one_expression(&token) {
            let mut parts = token.children.into_iter();
            element.extend(parts.next().map(|first| first.children).unwrap_or_default());
            for part in parts {
                tree.children
                    .push(Node::group("element", std::mem::replace(&mut element, part.children)));
            }
            element.pop_if(|last| last.is_token(";"));
        } else if !ends_in_comma {
            element.push(token);
        }
        if (ends_in_comma || is_arm) && !element.is_empty() {
            tree.children.push(Node::group("element", std::mem::take(&mut element)));
        }
    }
    if !element.is_empty() {
        tree.children.push(Node::group("element", element));
    }
    // `(x,)` is a tuple, unless what stands before it turns out to be called.
    if tree.kind == "parens" && ends_in_comma && tree.children.len() == 1 {
        tree.text = ",".into();
    }
    tree
}

fn is_callable(token: &Node) -> bool {
    token.is_name()
        || token.is_token("!")
        || token.is_token(">")
        || token.is_token(">>")
        || token.kind == "parens"
        || token.text == "default"
}

/// rustfmt adds and removes the braces around such a body, and a `;` after its `return`.
fn is_one_expression(braces: &Node) -> bool {
    let tokens: Vec<&Node> = braces.children.iter().flat_map(|element| &element.children).collect();
    let Some((last, others)) = tokens.split_last() else { return false };
    let leaves = matches!(tokens[0].text.as_str(), "return" | "break" | "continue");
    !others.iter().any(|token| token.is_token(";")) && (leaves || !last.is_token(";"))
}

/// The tests that a macro among the items declares, each with its tokens but for its name.
pub fn tests(invocation: &Node) -> Vec<(String, Node)> {
    let elements = invocation.children.last().map_or(&[][..], |arguments| &arguments.children);
    let tokens: Vec<&Node> = elements.iter().flat_map(|element| &element.children).collect();
    let test = |tokens: &[&Node], at: usize| {
        let others = tokens.iter().enumerate().filter(|(index, _)| *index != at);
        Some((
            tokens.get(at)?.text.clone(),
            Node::group("macro_test", others.map(|(_, token)| (*token).clone()).collect()),
        ))
    };
    // As in `proptest! { #[test] fn name(..) { .. } }`.
    let mut found = Vec::new();
    for item in tokens.split_inclusive(|token| token.kind == "braces") {
        if let Some(keyword) = item.iter().position(|token| token.text == "fn")
            && item[..keyword]
                .iter()
                .any(|token| token.kind == "brackets" && token.mentions("test"))
        {
            found.extend(test(item, keyword + 1));
        }
    }
    // As in `test!(name, ..)` or `test! { name: name, .. }`.
    let is_labelled = tokens.len() > 2 && tokens[0].text == "name" && tokens[1].is_token(":");
    let opens_with_name = elements.len() > 1
        && elements[0].children.len() == 1
        && tokens[0].is_name()
        && !tokens[0].text.contains(char::is_uppercase);
    if found.is_empty() && (is_labelled || opens_with_name) {
        found.extend(test(&tokens, if is_labelled { 2 } else { 0 }));
    }
    // As in `t!(name: ..)`, or `cases! { one: .., two: .. }`.
    let is_case = |element: &Node| match &element.children[..] {
        [name, colon, _, ..] => {
            name.is_name() && !name.text.contains(char::is_uppercase) && colon.is_token(":")
        }
        _ => false,
    };
    if found.is_empty() && elements.iter().all(is_case) {
        found.extend(elements.iter().filter_map(|case| test(&Vec::from_iter(&case.children), 0)));
    } else if found.is_empty() && elements.first().is_some_and(is_case) {
        found.extend(test(&tokens, 0));
    }
    found
}
