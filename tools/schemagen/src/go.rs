//! Reads the type descriptions that the Go linker leaves in an executable for `reflect`.
//!
//! The layouts are those of `internal/abi` in Go 1.24 and 1.25, in a 64-bit little-endian ELF file.

const HAS_PACKAGE: u64 = 1;
const HAS_EXTRA_STAR: u64 = 2;
const IS_NAMED: u64 = 4;
/// The size of the header that all type descriptions share. Data specific to the kind follows it.
const HEADER_SIZE: u64 = 48;

/// A file's bytes, addressed as they would be in memory.
pub struct Executable {
    bytes: Vec<u8>,
    sections: Vec<Section>,
}

struct Section {
    name: String,
    address: u64,
    offset: u64,
    size: u64,
}

#[derive(Clone, Copy)]
pub struct GoType<'a> {
    file: &'a Executable,
    pub address: u64,
}

pub enum GoKind<'a> {
    Scalar(&'static str),
    Pointer(GoType<'a>),
    Slice(GoType<'a>),
    /// Holds the type of the map's values. JSON's keys are always strings.
    Map(GoType<'a>),
    Struct(Vec<GoField<'a>>),
}

pub struct GoField<'a> {
    tags: &'a str,
    pub go_type: GoType<'a>,
}

impl Executable {
    pub fn parse(bytes: Vec<u8>) -> Option<Executable> {
        bytes.strip_prefix(b"\x7fELF\x02\x01")?;
        let read = |offset, width| little_endian(slice(&bytes, offset, width)?);
        let header = |index: u64| read(0x28, 8)?.checked_add(index * 64);
        let names = read(header(read(0x3e, 2)?)? + 24, 8)?;
        let section = |index| {
            let start = header(index)?;
            let name = bytes.get(usize::try_from(names + read(start, 4)?).ok()?..)?;
            let name = String::from_utf8_lossy(name.split(|byte| *byte == 0).next()?).into();
            let address = read(start + 16, 8)?;
            let offset = read(start + 24, 8)?;
            let size = read(start + 32, 8)?;
            Some(Section { name, address, offset, size })
        };
        let sections = (1..read(0x3c, 2)?).map(section).collect::<Option<_>>()?;
        Some(Executable { bytes, sections })
    }

    /// Finds the struct with this package path and name.
    pub fn find(&self, package: &str, name: &str) -> Option<GoType<'_>> {
        let links = self.sections.iter().find(|section| section.name.ends_with(".typelink"))?;
        let pointer_name = format!("*{}.{name}", package.rsplit('/').next()?);
        (links.address..links.address + links.size).step_by(4).find_map(|link| {
            let pointer = GoType { file: self, address: self.follow_offset(link)? };
            let target = pointer.child(0).filter(|_| pointer.name() == Some(&pointer_name))?;
            (target.package()? == package).then_some(target)
        })
    }

    fn memory(&self, address: u64, length: u64) -> Option<&[u8]> {
        let contains_address = |section: &&Section| {
            address.checked_sub(section.address).is_some_and(|offset| offset < section.size)
        };
        let section = self.sections.iter().find(contains_address)?;
        slice(&self.bytes, section.offset + address - section.address, length)
    }

    fn number(&self, address: u64, width: u64) -> Option<u64> {
        little_endian(self.memory(address, width)?)
    }

    /// Reads the offset stored at `address`, and resolves it. It is relative to the section that
    /// holds the types, which is `.data.rel.ro` in a relocatable file and `.rodata` otherwise.
    fn follow_offset(&self, address: u64) -> Option<u64> {
        let named = |name| self.sections.iter().find(|section| section.name == name);
        Some(named(".data.rel.ro").or(named(".rodata"))?.address + self.number(address, 4)?)
    }

    /// Reads a length-prefixed string. Returns it with the address just after it.
    fn string(&self, address: u64) -> Option<(&str, u64)> {
        let (length, start) = match self.number(address, 1)? {
            short @ ..0x80 => (short, address + 1),
            low => (low & 0x7f | self.number(address + 1, 1)? << 7, address + 2),
        };
        Some((str::from_utf8(self.memory(start, length)?).ok()?, start + length))
    }

    /// Reads a name and its struct tags, which follow a byte of flags.
    fn name(&self, address: u64) -> Option<(&str, &str)> {
        let (name, next) = self.string(address + 1)?;
        let has_tags = self.number(address, 1)? & 2 != 0;
        Some((name, if has_tags { self.string(next)?.0 } else { "" }))
    }
}

impl<'a> GoType<'a> {
    /// The type's name as Go prints it, such as `[]v1.Container`.
    pub fn name(self) -> Option<&'a str> {
        let (name, _) = self.file.name(self.file.follow_offset(self.address + 40)?)?;
        name.get(usize::from(self.has_flag(HAS_EXTRA_STAR))..)
    }

    pub fn is_named(self) -> bool {
        self.has_flag(IS_NAMED)
    }

    /// The package path, if this is a struct.
    pub fn package(self) -> Option<&'a str> {
        let is_struct = self.has_flag(HAS_PACKAGE) && matches!(self.kind()?, GoKind::Struct(_));
        let name =
            self.file.follow_offset(self.address + HEADER_SIZE + 32).filter(|_| is_struct)?;
        Some(self.file.name(name)?.0)
    }

    /// Returns `None` for a kind that no API type uses.
    pub fn kind(self) -> Option<GoKind<'a>> {
        Some(match self.file.number(self.address + 23, 1)? & 0x1f {
            1 => GoKind::Scalar("bool"),
            5 => GoKind::Scalar("int32"),
            6 => GoKind::Scalar("int64"),
            21 => GoKind::Map(self.child(1)?),
            22 => GoKind::Pointer(self.child(0)?),
            23 => GoKind::Slice(self.child(0)?),
            24 => GoKind::Scalar("string"),
            25 => GoKind::Struct(
                (0..self.word(2)?).map(|index| self.field(index)).collect::<Option<_>>()?,
            ),
            _ => return None,
        })
    }

    fn has_flag(self, flag: u64) -> bool {
        self.file.number(self.address + 20, 1).is_some_and(|flags| flags & flag != 0)
    }

    fn word(self, index: u64) -> Option<u64> {
        self.file.number(self.address + HEADER_SIZE + 8 * index, 8)
    }

    fn child(self, index: u64) -> Option<GoType<'a>> {
        Some(GoType { address: self.word(index)?, ..self })
    }

    fn field(self, index: u64) -> Option<GoField<'a>> {
        let address_of_field = self.word(1)? + 24 * index;
        let (_, tags) = self.file.name(self.file.number(address_of_field, 8)?)?;
        Some(GoField {
            tags,
            go_type: GoType { address: self.file.number(address_of_field + 8, 8)?, ..self },
        })
    }
}

impl<'a> GoField<'a> {
    /// The value of a struct tag, or `""`.
    pub fn tag(&self, name: &str) -> &'a str {
        let rest = self.tags.split_once(&format!("{name}:\"")).map_or("", |(_, rest)| rest);
        rest.split('"').next().unwrap_or_default()
    }
}

fn slice(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}

fn little_endian(bytes: &[u8]) -> Option<u64> {
    bytes.iter().rev().map(|byte| u64::from(*byte)).reduce(|high, low| high << 8 | low)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_not_a_whole_executable_is_refused() {
        assert!(Executable::parse(b"plain text".to_vec()).is_none());
        assert!(Executable::parse(b"\x7fELF\x02\x01".to_vec()).is_none());
    }
}
