//! Parentheses and indentation.

/// Puts an expression in parentheses, unless a method call could follow it as it is.
pub fn group(expression: String) -> String {
    let mut depth = 0;
    let loose = expression.starts_with(['-', '!', '*', '&', '{'])
        || expression.chars().any(|character| {
            depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
            depth == 0 && character == ' '
        });
    if loose { format!("({expression})") } else { expression }
}

/// Splits at the commas that are outside parentheses.
pub fn split_list(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let items = text.split(move |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        depth == 0 && character == ','
    });
    items.map(str::trim).filter(|item| !item.is_empty())
}

pub fn mentions(text: &str, name: &str) -> bool {
    text.split(|character: char| !character.is_alphanumeric() && character != '_').any(|word| word == name)
}

/// Indents each line by the braces that are open before it.
pub fn indent(text: &str) -> String {
    let (mut indented, mut depth) = (String::new(), 0);
    for line in text.lines().filter(|line| !line.is_empty()) {
        let level = depth - usize::from(line.starts_with('}'));
        indented += &format!("{}{line}\n", "    ".repeat(level));
        depth = depth + line.matches('{').count() - line.matches('}').count();
    }
    indented
}
