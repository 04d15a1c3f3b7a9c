//! Numbers in the systems that lists count in, by their names in ECMA-376.

const LATIN: &str = "abcdefghijklmnopqrstuvwxyz";
const CYRILLIC: &str = "абвгдежзиклмнопрстуфхцчшщыэюя";
const GREEK: &str = "αβγδεζηθικλμνξοπρστυφχψω";
const HAN_DIGITS: &str = "〇一二三四五六七八九";

#[rustfmt::skip]
const ONES: [&str; 20] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
];
const TENS: [&str; 8] =
    ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];

/// `number` in the system called `name`. Where that is unknown or runs out, it is in digits.
pub(crate) fn numeral(name: &str, number: u32) -> String {
    let spelled = match name {
        "none" | "bullet" => Some(String::new()),
        "decimalZero" => Some(format!("{number:02}")),
        "decimalZero3" => Some(format!("{number:03}")),
        "decimalZero4" => Some(format!("{number:04}")),
        "decimalZero5" => Some(format!("{number:05}")),
        "hex" => Some(format!("{number:X}")),
        "numberInDash" => Some(format!("- {number} -")),
        "lowerRoman" => roman(number).map(|roman| roman.to_lowercase()),
        "upperRoman" => roman(number),
        "lowerLetter" => letters(LATIN, number),
        "upperLetter" => letters(&LATIN.to_uppercase(), number),
        "russianLower" => letters(CYRILLIC, number),
        "russianUpper" => letters(&CYRILLIC.to_uppercase(), number),
        "greekLower" => letters(GREEK, number),
        "greekUpper" => letters(&GREEK.to_uppercase(), number),
        "chicago" => letters("*†‡§", number),
        "ordinal" => Some(format!("{number}{}", ordinal_ending(number))),
        "cardinalText" => cardinal(number).map(capitalised),
        "ordinalText" => cardinal(number).map(ordinal).map(capitalised),
        "decimalFullWidth" | "decimalFullWidth2" => digits("０１２３４５６７８９", number),
        "ideographDigital"
        | "taiwaneseDigital"
        | "japaneseDigitalTenThousand"
        | "koreanDigital2" => digits(HAN_DIGITS, number),
        "koreanDigital" => digits("영일이삼사오육칠팔구", number),
        "thaiNumbers" => digits("๐๑๒๓๔๕๖๗๘๙", number),
        "hindiNumbers" => digits("०१२३४५६७८९", number),
        "chineseCounting" | "taiwaneseCounting" if number >= 100 => digits(HAN_DIGITS, number),
        "chineseCounting"
        | "taiwaneseCounting"
        | "chineseCountingThousand"
        | "taiwaneseCountingThousand" => {
            counted("零一二三四五六七八九", "十百千", One::BareInTeens, number)
        }
        "japaneseCounting" => counted(HAN_DIGITS, "十百千", One::Bare, number),
        "koreanCounting" => counted("영일이삼사오육칠팔구", "십백천", One::Bare, number),
        "chineseLegalSimplified" => counted("零壹贰叁肆伍陆柒捌玖", "拾佰仟", One::Written, number),
        "ideographLegalTraditional" => {
            counted("零壹貳參肆伍陸柒捌玖", "拾佰仟", One::Written, number)
        }
        "hebrew1" => hebrew(number),
        _ => sequence(name).and_then(|signs| nth(signs, number.checked_sub(1)?)).map(String::from),
    };
    spelled.unwrap_or_else(|| number.to_string())
}

/// The systems that are a plain row of signs.
fn sequence(name: &str) -> Option<&'static str> {
    Some(match name {
        "decimalEnclosedCircle" | "decimalEnclosedCircleChinese" => "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
        "decimalEnclosedParen" => "⑴⑵⑶⑷⑸⑹⑺⑻⑼⑽⑾⑿⒀⒁⒂⒃⒄⒅⒆⒇",
        "decimalEnclosedFullstop" => "⒈⒉⒊⒋⒌⒍⒎⒏⒐⒑⒒⒓⒔⒕⒖⒗⒘⒙⒚⒛",
        "ideographEnclosedCircle" => "㈠㈡㈢㈣㈤㈥㈦㈧㈨㈩",
        "ideographTraditional" => "甲乙丙丁戊己庚辛壬癸",
        "ideographZodiac" => "子丑寅卯辰巳午未申酉戌亥",
        "aiueo" => "ｱｲｳｴｵｶｷｸｹｺｻｼｽｾｿﾀﾁﾂﾃﾄﾅﾆﾇﾈﾉﾊﾋﾌﾍﾎﾏﾐﾑﾒﾓﾔﾕﾖﾗﾘﾙﾚﾛﾜｦﾝ",
        "aiueoFullWidth" => {
            "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン"
        }
        "iroha" => "ｲﾛﾊﾆﾎﾍﾄﾁﾘﾇﾙｦﾜｶﾖﾀﾚｿﾂﾈﾅﾗﾑｳ",
        "irohaFullWidth" => {
            "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセスン"
        }
        "ganada" => "가나다라마바사아자차카타파하",
        "chosung" => "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
        "hebrew2" => "אבגדהוזחטיכלמנסעפצקרשת",
        "arabicAlpha" => "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
        "arabicAbjad" => "أبجدهوزحطيكلمنسعفصقرشتثخذضظغ",
        "thaiLetters" => "กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ",
        _ => return None,
    })
}

fn nth(signs: &str, index: u32) -> Option<char> {
    signs.chars().nth(index as usize)
}

/// After z come aa, bb and cc.
fn letters(alphabet: &str, number: u32) -> Option<String> {
    let index = number.checked_sub(1)?;
    let length = alphabet.chars().count() as u32;
    let repeats = index / length + 1;
    if repeats > 30 {
        return None;
    }
    Some(nth(alphabet, index % length)?.to_string().repeat(repeats as usize))
}

fn digits(signs: &str, number: u32) -> Option<String> {
    number.to_string().chars().map(|digit| nth(signs, digit.to_digit(10)?)).collect()
}

fn roman(number: u32) -> Option<String> {
    #[rustfmt::skip]
    let signs = [
        (1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC"), (50, "L"), (40, "XL"),
        (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I"),
    ];
    if !(1..4000).contains(&number) {
        return None;
    }
    let mut rest = number;
    let mut text = String::new();
    for (value, sign) in signs {
        text += &sign.repeat((rest / value) as usize);
        rest %= value;
    }
    Some(text)
}

fn hebrew(number: u32) -> Option<String> {
    match number {
        15 => Some("טו".to_owned()),
        16 => Some("טז".to_owned()),
        1..100 => {
            let tens = (number / 10).checked_sub(1).and_then(|index| nth("יכלמנסעפצ", index));
            let ones = (number % 10).checked_sub(1).and_then(|index| nth("אבגדהוזחט", index));
            Some(tens.into_iter().chain(ones).collect())
        }
        _ => None,
    }
}

/// Whether "one" is written before the sign for ten, a hundred or a thousand.
#[derive(Clone, Copy, PartialEq)]
enum One {
    Written,
    BareInTeens,
    /// Such systems write no zero either.
    Bare,
}

fn counted(signs: &str, powers: &str, one: One, number: u32) -> Option<String> {
    if !(1..10_000).contains(&number) {
        return None;
    }
    let mut text = String::new();
    let mut has_gap = false;
    for power in (0..=number.ilog10()).rev() {
        let digit = number / 10_u32.pow(power) % 10;
        if digit == 0 {
            has_gap = one != One::Bare;
            continue;
        }
        if std::mem::take(&mut has_gap) {
            text.push(nth(signs, 0)?);
        }
        let is_bare = one == One::Bare || one == One::BareInTeens && number < 20;
        if digit > 1 || power == 0 || !is_bare {
            text.push(nth(signs, digit)?);
        }
        text.extend(power.checked_sub(1).and_then(|index| nth(powers, index)));
    }
    Some(text)
}

fn ordinal_ending(number: u32) -> &'static str {
    match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    }
}

fn cardinal(number: u32) -> Option<String> {
    let number = number as usize;
    match number {
        0..20 => Some(ONES[number].to_owned()),
        20..100 if number.is_multiple_of(10) => Some(TENS[number / 10 - 2].to_owned()),
        20..100 => Some(format!("{}-{}", TENS[number / 10 - 2], ONES[number % 10])),
        100..1000 => counted_in("hundred", 100, number as u32),
        1000..1_000_000 => counted_in("thousand", 1000, number as u32),
        _ => None,
    }
}

/// Such as "two hundred five".
fn counted_in(name: &str, unit: u32, number: u32) -> Option<String> {
    let whole = format!("{} {name}", cardinal(number / unit)?);
    match number % unit {
        0 => Some(whole),
        rest => Some(format!("{whole} {}", cardinal(rest)?)),
    }
}

fn ordinal(cardinal: String) -> String {
    #[rustfmt::skip]
    let endings = [
        ("one", "first"), ("two", "second"), ("three", "third"), ("ve", "fth"), ("eight", "eighth"),
        ("nine", "ninth"), ("y", "ieth"),
    ];
    for (ending, ordinal) in endings {
        if let Some(stem) = cardinal.strip_suffix(ending) {
            return format!("{stem}{ordinal}");
        }
    }
    cardinal + "th"
}

fn capitalised(mut word: String) -> String {
    word[..1].make_ascii_uppercase();
    word
}

#[cfg(test)]
mod tests {
    use super::numeral;

    #[test]
    fn each_system_counts_as_word_prints_it() {
        for (name, number, printed) in [
            ("upperRoman", 1994, "MCMXCIV"),
            ("lowerLetter", 28, "bb"),
            ("ordinal", 112, "112th"),
            ("ordinalText", 25, "Twenty-fifth"),
            ("ordinalText", 100, "One hundredth"),
            ("cardinalText", 2321, "Two thousand three hundred twenty-one"),
            ("chineseCountingThousand", 12, "十二"),
            ("chineseCountingThousand", 1010, "一千零一十"),
            ("japaneseCounting", 110, "百十"),
            ("hebrew1", 21, "כא"),
            ("decimalEnclosedCircle", 21, "21"),
            ("lowerLetter", 0, "0"),
            ("unknown", 7, "7"),
        ] {
            assert_eq!(numeral(name, number), printed);
        }
    }
}
