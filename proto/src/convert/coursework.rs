//! Converting a course's harnesses and packages.

use matchfarm_core::brains::brain::{Program, ShippedFile};
use matchfarm_core::coursework::{Coursework, Harness, Packages};

use super::{ConvertError, choice};
use crate::v1;

fn sent(files: &[ShippedFile]) -> Vec<v1::CourseFile> {
    let files = files.iter().cloned().map(|file| v1::CourseFile {
        path: file.path,
        digest: file.digest,
        size: file.size,
        executable: file.executable,
    });
    files.collect()
}

fn received(files: Vec<v1::CourseFile>) -> Vec<ShippedFile> {
    let files = files.into_iter().map(|file| ShippedFile {
        path: file.path,
        digest: file.digest,
        size: file.size,
        executable: file.executable,
    });
    files.collect()
}

impl From<&Coursework> for v1::Coursework {
    fn from(coursework: &Coursework) -> Self {
        let harnesses = coursework.harnesses.iter().cloned().map(|it| v1::Harness {
            command: it.program.command,
            files: sent(&it.program.files),
            build: it.program.build,
            env: it.program.env.into_iter().collect(),
            platform: it.program.platform,
            protocol: it.protocol.to_string(),
            module: it.module,
            calls: it.calls,
            imports: it.imports,
            starter: it.starter,
            source: it.source,
            for_entrants: it.for_entrants,
        });
        let wheels = coursework.packages.as_ref().map(|it| sent(&it.wheels));
        Self {
            harnesses: harnesses.collect(),
            wheels: wheels.unwrap_or_default(),
        }
    }
}

impl TryFrom<v1::Coursework> for Coursework {
    type Error = ConvertError;

    fn try_from(message: v1::Coursework) -> Result<Self, ConvertError> {
        let harnesses = message.harnesses.into_iter().map(|it| {
            Ok(Harness {
                program: Program {
                    command: it.command,
                    files: received(it.files),
                    build: it.build,
                    env: it.env.into_iter().collect(),
                    platform: it.platform,
                    untrusted: false,
                },
                protocol: choice(&it.protocol, "protocol")?,
                module: it.module,
                calls: it.calls,
                imports: it.imports,
                starter: it.starter,
                source: it.source,
                for_entrants: it.for_entrants,
            })
        });
        let wheels = received(message.wheels);
        Ok(Self {
            harnesses: harnesses.collect::<Result<_, ConvertError>>()?,
            packages: (!wheels.is_empty()).then_some(Packages { wheels }),
        })
    }
}
