//! What the user says about the files, beyond their contents.

use std::any::{Any, TypeId};
use std::fmt::Debug;
use std::sync::Arc;

use crate::error::{Result, bail};

/// A group of options that belong together, such as one driver's.
pub trait Options: Any + Debug + Send + Sync {
    /// The name of the first option that is given, as the user knows it, for the message when the
    /// group does not apply. Options that can safely be ignored need not count.
    fn first_given(&self) -> Option<&'static str>;
}

/// The first of `options` that is given, for [`Options::first_given`].
pub fn first_given<const N: usize>(options: [(&'static str, bool); N]) -> Option<&'static str> {
    options.into_iter().find_map(|(name, is_given)| is_given.then_some(name))
}

/// The options for opening a game: at most one value of each type of [`Options`]. A driver takes
/// the types that it knows, and refuses the rest.
///
/// ```
/// use earwitness::apple2::Apple2Options;
/// use earwitness::engine::{Setup, StandIn};
///
/// let setup = Setup::default().with(Apple2Options { pal: true });
/// assert!(setup.options::<Apple2Options>().pal);
/// assert!(setup.allow_only::<(StandIn,)>("this game").is_err());
/// ```
#[derive(Clone, Debug, Default)]
pub struct Setup {
    groups: Vec<Arc<dyn Options>>,
}

impl Setup {
    /// Adds `options`, in place of any of the same type.
    #[must_use]
    pub fn with<T: Options>(self, options: T) -> Self {
        let mut setup = self.without::<T>();
        setup.groups.push(Arc::new(options));
        setup
    }

    /// Removes any options of type `T`.
    #[must_use]
    pub fn without<T: Options>(mut self) -> Self {
        self.groups.retain(|group| type_of(&**group) != TypeId::of::<T>());
        self
    }

    /// Adds `options` if there are any.
    #[must_use]
    pub fn with_some<T: Options>(self, options: Option<T>) -> Self {
        options.into_iter().fold(self, Self::with)
    }

    /// The options of type `T`, if they were added.
    pub fn get<T: Options>(&self) -> Option<&T> {
        self.groups.iter().find_map(|group| (&**group as &dyn Any).downcast_ref())
    }

    /// The options of type `T`, or their defaults.
    pub fn options<T: Options + Clone + Default>(&self) -> T {
        self.get().cloned().unwrap_or_default()
    }

    /// Whether every option that is given is of one of the types in the tuple `T`.
    pub fn has_only<T: OptionTypes>(&self) -> bool {
        self.first_other_than::<T>().is_none()
    }

    /// Refuses an option that is of none of the types in the tuple `T`, since `what` would ignore it.
    pub fn allow_only<T: OptionTypes>(&self, what: &str) -> Result<()> {
        match self.first_other_than::<T>() {
            Some(name) => bail!(Usage, "{name} does not apply to {what}"),
            None => Ok(()),
        }
    }

    fn first_other_than<T: OptionTypes>(&self) -> Option<&'static str> {
        let mut others = self.groups.iter().filter(|group| !T::contains(type_of(&***group)));
        others.find_map(|group| group.first_given())
    }
}

fn type_of(options: &dyn Any) -> TypeId {
    options.type_id()
}

/// A tuple of up to five types of [`Options`].
pub trait OptionTypes {
    /// Whether `id` is that of one of the types.
    fn contains(id: TypeId) -> bool;
}

macro_rules! option_types {
    ($(($($name:ident),*))*) => {$(
        impl<$($name: Options),*> OptionTypes for ($($name,)*) {
            fn contains(id: TypeId) -> bool {
                [$(TypeId::of::<$name>()),*].contains(&id)
            }
        }
    )*};
}
option_types!(()(A)(A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E));

/// Runs a driver that we wrote where the game's own is not at hand. The verdict says so.
#[derive(Clone, Copy, Debug)]
pub struct StandIn;

impl Options for StandIn {
    fn first_given(&self) -> Option<&'static str> {
        Some("--stand-in")
    }
}

/// Starts a cartridge or a disk as its machine does, and takes what it plays, whatever its driver.
#[derive(Clone, Copy, Debug)]
pub struct FromPowerOn;

impl Options for FromPowerOn {
    fn first_given(&self) -> Option<&'static str> {
        Some("--boot")
    }
}
