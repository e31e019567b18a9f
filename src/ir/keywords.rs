//! Enums whose variants are words of the text format.

/// Defines one, with `ALL`, `from_name` and `Display`.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name {
            $($(#[$about])* #[doc = concat!("`", $text, "` in text.")] $variant,)*
        }

        impl $name {
            #[allow(dead_code, reason = "only those that nodes hold are looked up by number")]
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            #[allow(dead_code, reason = "some are only printed")]
            pub(crate) fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($text => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self { $(Self::$variant => $text,)* })
            }
        }
    };
}
pub(super) use keywords;
