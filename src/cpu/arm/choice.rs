//! The choice between the cores, made at run time.

use super::{Bus, Core, Direct, ExitReason, Interpreter, PC, Shim, psr};

/// Which implementation of the ARM7TDMI a machine runs on. Both give the same trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CoreKind {
    /// Our own interpreter, which is the fast one.
    #[default]
    Interpreter,
    /// The `armv4t_emu` crate, an independent implementation to check ours against.
    Armv4tEmu,
}

/// A core whose implementation is chosen at run time.
#[derive(Clone)]
pub enum AnyCore {
    /// See [`CoreKind::Interpreter`].
    Interpreter(Interpreter),
    /// See [`CoreKind::Armv4tEmu`].
    Shim(Shim),
}

macro_rules! either {
    ($any:expr, $core:ident => $body:expr) => {
        match $any {
            AnyCore::Interpreter($core) => $body,
            AnyCore::Shim($core) => $body,
        }
    };
}

impl AnyCore {
    /// A core of `kind` in the same state. The SPSRs are not copied, since only running code sets
    /// them.
    #[must_use]
    pub fn converted(mut self, kind: CoreKind) -> Self {
        let mut new = match kind {
            CoreKind::Interpreter => Self::Interpreter(Interpreter::default()),
            CoreKind::Armv4tEmu => Self::Shim(Shim::default()),
        };
        let cpsr = self.cpsr();
        for mode in (0..=psr::MODE).filter(|&mode| psr::has_valid_mode(mode)) {
            self.set_cpsr(mode);
            new.set_cpsr(mode);
            (0..PC).for_each(|n| new.set_register(n, self.register(n)));
        }
        new.set_cpsr(cpsr);
        let pipeline = either!(&self, core => core.pipeline().clone());
        either!(&mut new, core => core.adopt(pipeline));
        new
    }
}

impl Default for AnyCore {
    fn default() -> Self {
        Self::Interpreter(Interpreter::default())
    }
}

impl Core for AnyCore {
    type Cache<B: Direct> = <Interpreter as Core>::Cache<B>;

    fn register(&self, n: usize) -> u32 {
        either!(self, core => core.register(n))
    }

    fn set_register(&mut self, n: usize, value: u32) {
        either!(self, core => core.set_register(n, value));
    }

    fn cpsr(&self) -> u32 {
        either!(self, core => core.cpsr())
    }

    fn set_cpsr(&mut self, value: u32) {
        either!(self, core => core.set_cpsr(value));
    }

    fn jump(&mut self, bus: &mut impl Bus, target: u32) {
        either!(self, core => core.jump(bus, target));
    }

    fn interrupt(&mut self, bus: &mut impl Bus) -> bool {
        either!(self, core => core.interrupt(bus))
    }

    fn run(&mut self, bus: &mut impl Bus) -> ExitReason {
        either!(self, core => core.run(bus))
    }

    fn run_direct<B: Direct>(
        &mut self,
        bus: &mut B,
        cache: &mut Self::Cache<B>,
        breakpoints: &[u32],
    ) -> ExitReason {
        match self {
            Self::Interpreter(core) => core.run_direct(bus, cache, breakpoints),
            Self::Shim(core) => core.run_direct(bus, &mut (), breakpoints),
        }
    }
}
