//! The parts of a view that do not depend on its fields. The generated code calls these.

/// Defines the view of a struct's JSON. Its default is a struct with no field set.
macro_rules! view {
    ($name:ident) => {
        #[derive(Clone, Debug, PartialEq, ref_cast::RefCast)]
        #[repr(transparent)]
        pub struct $name(Value);

        impl $name {
            #[inline]
            pub fn of(value: &Value) -> &$name {
                ref_cast::RefCast::ref_cast(value)
            }

            /// Returns `None` if the field that this was read from is absent.
            #[inline]
            pub fn if_set(&self) -> Option<&$name> {
                (!self.0.is_null()).then_some(self)
            }

            /// Adds `$patch`, which tells a strategic merge patch to delete or replace this struct.
            #[inline]
            #[must_use]
            pub fn with_patch_directive(self, directive: &str) -> $name {
                $name(self.0.with("$patch", directive))
            }

            /// Returns an equal value, which shares memory with a recent one if possible.
            #[inline]
            #[must_use]
            pub fn interned(self) -> $name {
                $name(self.0.interned())
            }
        }

        impl $crate::typed::View for $name {
            #[inline]
            fn view(value: &Value) -> &$name {
                $name::of(value)
            }

            #[inline]
            fn view_mut(value: &mut Value) -> &mut $name {
                ref_cast::RefCast::ref_cast_mut(value)
            }

            #[inline]
            fn from_value(value: Value) -> $name {
                $name(value)
            }

            #[inline]
            fn value(&self) -> &Value {
                &self.0
            }
        }

        impl Default for $name {
            #[inline]
            fn default() -> $name {
                $name(Value::Map(Default::default()))
            }
        }

        impl std::ops::Deref for $name {
            type Target = Value;

            #[inline]
            fn deref(&self) -> &Value {
                &self.0
            }
        }

        impl From<$name> for Value {
            #[inline]
            fn from(view: $name) -> Value {
                view.0
            }
        }

        impl $crate::typed::IntoField<$name> for $name {
            #[inline]
            fn into_field(self) -> Value {
                self.0
            }
        }

        impl $crate::typed::IntoField<$name> for &$name {
            #[inline]
            fn into_field(self) -> Value {
                self.0.clone()
            }
        }
    };
}

/// Defines the view of a stored object of one kind.
macro_rules! kind {
    ($name:ident, $manifest:ident) => {
        #[derive(Clone, Debug, PartialEq, ref_cast::RefCast)]
        #[repr(transparent)]
        pub struct $name(Object);

        impl $name {
            /// Views the object as this kind. The kind is not checked, so that kinds with the same
            /// fields can share code.
            #[inline]
            pub fn of(object: &Object) -> &$name {
                ref_cast::RefCast::ref_cast(object)
            }

            #[inline]
            pub fn new(object: Object) -> $name {
                $name(object)
            }

            #[inline]
            pub fn manifest(&self) -> &$manifest {
                $manifest::of(&self.0)
            }

            /// Returns a copy to edit and send back to the API server.
            #[inline]
            pub fn to_manifest(&self) -> $manifest {
                self.manifest().clone()
            }
        }

        impl std::ops::Deref for $name {
            type Target = Object;

            #[inline]
            fn deref(&self) -> &Object {
                &self.0
            }
        }
    };
}

/// Defines `with_status`, for a kind that has a status.
macro_rules! status_replacer {
    ($manifest:ident, $status:ident) => {
        /// Returns the object with another status, to send to the API server.
        pub fn with_status(&self, status: impl IntoField<$status>) -> $manifest {
            let mut manifest = self.to_manifest();
            manifest.set_status(status);
            manifest
        }
    };
}

macro_rules! condition_getter {
    ($condition:ident) => {
        /// Returns the condition of this type, or an empty view if there is none.
        #[inline]
        pub fn condition(&self, condition_type: &str) -> &$condition {
            $condition::of(self.conditions().find("type", condition_type))
        }
    };
}

/// Defines `is_true`, for a type of condition.
macro_rules! condition_tests {
    () => {
        #[inline]
        pub fn is_true(&self) -> bool {
            self.status() == ConditionStatus::True
        }
    };
}

/// Defines an enum for a string field that has a closed set of values.
macro_rules! string_enum {
    ($name:ident: $($variant:ident),*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name {
            /// The field is absent, or has a value that Kubernetes does not define.
            Unset,
            $($variant),*
        }

        impl $name {
            #[inline]
            pub fn as_str(self) -> &'static str {
                match self {
                    $name::Unset => "",
                    $($name::$variant => stringify!($variant)),*
                }
            }
        }

        impl FieldCodec for $name {
            type Read<'a> = $name;

            #[inline]
            fn read(value: &Value) -> $name {
                match value.str() {
                    $(stringify!($variant) => $name::$variant,)*
                    _ => $name::Unset,
                }
            }
        }

        impl IntoField<$name> for $name {
            #[inline]
            fn into_field(self) -> Value {
                self.as_str().into()
            }
        }

        impl std::fmt::Display for $name {
            #[inline]
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}
