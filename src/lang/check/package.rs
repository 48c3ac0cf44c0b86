//! Packages, their files and imports, and their members, each of which is worked out when it is first named.

use super::builtin::Builtin;
use super::load::Imported;
use super::replacement::Replacement;
use super::scope::declared_twice;
use super::*;
use crate::bytecode::text::unknown;
use crate::lang::source::Source;

#[derive(Default)]
pub struct Packages<'a> {
    all: Table<PackageId, Package<'a>>,
    standard: FxHashMap<&'a str, PackageId>,
    files: Table<FileId, File<'a>>,
    members: Table<MemberId, Member<'a>>,
}

struct Package<'a> {
    name: &'a str,
    is_standard: bool,
    /// Its place in the order of initialisation. The standard packages share the first, which is 0.
    turn: usize,
    /// A standard package is parsed only once something of it is named.
    is_loaded: bool,
    members: FxHashMap<&'a str, MemberId>,
}

struct File<'a> {
    source: Source<'a>,
    package: PackageId,
    imports: Vec<Import<'a>>,
    has_unchecked_code: bool,
}

struct Import<'a> {
    name: ast::Name<'a>,
    package: Option<PackageId>,
    is_used: bool,
}

struct Member<'a> {
    name: ast::Name<'a>,
    file: FileId,
    syntax: Syntax<'a>,
    entity: Progress<Entity<'a>>,
}

#[derive(Clone, Copy)]
enum Syntax<'a> {
    Constant {
        ty: Option<&'a ast::Expr<'a>>,
        value: &'a ast::Expr<'a>,
        iota: u32,
        replacement: Option<Replacement<'a>>,
    },
    /// With its position among the variables that are initialised together.
    Variable(InitializerId, usize),
    Type(TypeDeclarationId),
    Function(FunctionDeclarationId),
}

pub fn is_exported(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

impl<'a> Checker<'a> {
    /// Declares the program's own packages, and returns the main one.
    pub(super) fn declare_packages(
        &mut self,
        packages: Vec<load::Package<'a>>,
        replacements: &[Replacement<'a>],
    ) -> PackageId {
        // They take the first ids, which are then the positions by which imports name them.
        let ids: Vec<_> = packages.iter().map(|package| self.new_package(package.name, package.turn)).collect();
        let main = ids[ids.len() - 1];
        ids.into_iter().zip(packages).for_each(|(id, package)| self.declare_files(id, package.files));
        for replacement in replacements {
            self.attempt(|this| this.replace(main, replacement));
        }
        main
    }

    fn new_package(&mut self, name: &'a str, turn: usize) -> PackageId {
        let is_standard = turn == 0;
        self.packages.all.push(Package {
            name,
            is_standard,
            turn,
            is_loaded: !is_standard,
            members: FxHashMap::default(),
        })
    }

    fn standard_package(&mut self, name: &'a str) -> PackageId {
        self.packages.standard.get(name).copied().unwrap_or_else(|| {
            let id = self.new_package(name, 0);
            self.packages.standard.insert(name, id);
            id
        })
    }

    /// The standard package that a name stands for with no import.
    pub(super) fn implicit_import(&mut self, name: &'a str) -> Option<PackageId> {
        let is_internal = self.is_standard() && (name == "meta" || load::internal_package(name).is_some());
        (is_internal || load::public_packages().any(|package| package == name)).then(|| self.standard_package(name))
    }

    fn declare_files(&mut self, package: PackageId, files: Vec<load::File<'a>>) {
        let files: Vec<_> = files.into_iter().map(|file| (self.declare_file(package, &file), file.syntax)).collect();
        for (file, syntax) in files {
            for function in syntax.functions.iter().filter(|function| function.receiver.is_some()) {
                let _ = self.within(Scope::new(file, None), |this| this.declare_method(function));
            }
            for index in 0..self.packages.files[file].imports.len() {
                self.check_import_is_distinct(file, index);
            }
        }
    }

    fn declare_file(&mut self, package: PackageId, loaded: &load::File<'a>) -> FileId {
        let imports = (loaded.syntax.imports.iter().zip(&loaded.imports))
            .map(|(syntax, &imported)| {
                let package = match imported {
                    Imported::Standard(name) => Some(self.standard_package(name)),
                    Imported::Local(index) => Some(PackageId::new(index)),
                    Imported::Missing => None,
                };
                let own_name =
                    package.map_or(load::last_part(syntax.path.text), |package| self.packages.all[package].name);
                let name = syntax.alias.unwrap_or(ast::Name { text: own_name, span: syntax.path.span });
                Import { name, package, is_used: name.text == "_" }
            })
            .collect();
        let file =
            self.packages.files.push(File { source: loaded.source, package, imports, has_unchecked_code: false });
        for &declaration in loaded.syntax.declarations {
            self.declare_group(file, declaration);
        }
        for function in loaded.syntax.functions.iter().filter(|function| function.receiver.is_none()) {
            let id = self.declare_function(function, file);
            self.add_member(file, function.name, Syntax::Function(id));
        }
        file
    }

    fn declare_group(&mut self, file: FileId, declaration: ast::Declaration<'a>) {
        match declaration {
            ast::Declaration::Constants { group, iota } => {
                self.attempt(|_| declaration::require_a_value_each(group));
                for (&name, value) in group.names.iter().zip(group.values) {
                    self.add_member(file, name, Syntax::Constant { ty: group.ty, value, iota, replacement: None });
                }
            }
            ast::Declaration::Variables(group) => {
                let together = if group.values.len() == group.names.len() { 1 } else { group.names.len() };
                for (index, names) in group.names.chunks(together).enumerate() {
                    let values = if together == 1 && group.names.len() > 1 {
                        &group.values[index..=index]
                    } else {
                        group.values
                    };
                    let initializer = self.declare_initializer(file, ast::ValueGroup { names, values, ..group });
                    for (position, &name) in names.iter().enumerate() {
                        self.add_member(file, name, Syntax::Variable(initializer, position));
                    }
                }
            }
            ast::Declaration::Type(syntax) => {
                let id = self.declare_type(syntax, file);
                self.add_member(file, syntax.name, Syntax::Type(id));
            }
        }
    }

    fn add_member(&mut self, file: FileId, name: ast::Name<'a>, syntax: Syntax<'a>) {
        let id = self.packages.members.push(Member { name, file, syntax, entity: Progress::Waiting });
        let package = &mut self.packages.all[self.packages.files[file].package];
        let is_special = name.text == "init" || name.text == "main" && package.name == "main";
        if is_special && !matches!(syntax, Syntax::Function(_)) {
            self.report(name.span.problem(format!("only a function can be called `{}`", name.text)));
        } else if !matches!(name.text, "_" | "init") {
            let first = *package.members.entry(name.text).or_insert(id);
            if first != id {
                self.report(declared_twice(name, self.packages.members[first].name.span));
            }
        }
    }

    fn check_import_is_distinct(&mut self, file: FileId, index: usize) {
        let File { package, ref imports, .. } = self.packages.files[file];
        let Import { name, package: imported, .. } = imports[index];
        let names = match (name.text, imported) {
            ("_", _) | (_, None) => Vec::new(),
            ("init", _) => return self.report(name.span.problem("only a function can be called `init`")),
            (".", Some(imported)) => self.exported_names(imported),
            _ => vec![name.text],
        };
        for text in names {
            let earlier =
                self.packages.files[file].imports[..index].iter().map(|it| it.name).find(|it| it.text == text);
            let member = self.packages.all[package].members.get(text).map(|&id| self.packages.members[id].name);
            if let Some(other) = earlier.or(member) {
                let (first, second) = (name.span.min(other.span), name.span.max(other.span));
                self.report(declared_twice(ast::Name { text, span: second }, first));
            }
        }
    }

    fn replace(&mut self, main: PackageId, &new: &Replacement<'a>) -> Checked {
        let name = new.name;
        let Packages { all, members, .. } = &self.packages;
        let is_replaceable = |id: MemberId| match members[id].syntax {
            Syntax::Type(declaration) => self.is_plain_alias(declaration),
            syntax => matches!(syntax, Syntax::Constant { .. }),
        };
        let Some(&id) = all[main].members.get(name.text) else {
            let candidates = all[main].members.iter().filter(|&(_, &id)| is_replaceable(id)).map(|(&name, _)| name);
            return refuse(name.span, unknown("constant or type alias", name.text, candidates));
        };
        if !is_replaceable(id) {
            let problem = name.span.problem(format!("`{}` is not a constant or a type alias", name.text));
            return Err(problem.note(members[id].name.span, "it is declared here").into());
        }
        match &mut self.packages.members[id].syntax {
            Syntax::Constant { replacement, .. } => *replacement = Some(new),
            &mut Syntax::Type(declaration) => {
                self.definitions.declarations[declaration].syntax.ty = new.expression()?
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn demand_all_members(&mut self) {
        for id in self.packages.members.ids() {
            let Member { name, file, syntax, .. } = self.packages.members[id];
            if !self.is_standard_file(file) {
                self.attempt(|this| this.member(id, name.span));
                if let Syntax::Type(declaration) = syntax {
                    self.check_type_declaration(declaration);
                }
            }
        }
        self.demand_all_functions();
    }

    fn member(&mut self, id: MemberId, span: Span) -> Checked<Entity<'a>> {
        let Member { name, file, syntax, ref mut entity } = self.packages.members[id];
        match entity {
            Progress::Done(entity) => return Ok(entity.clone()),
            Progress::Failed => return Err(Refusal::Reported),
            Progress::UnderWay => return Err(refers_to_itself(name, span).into()),
            Progress::Waiting => *entity = Progress::UnderWay,
        }
        let resolve = |this: &mut Self| match syntax {
            Syntax::Constant { ty, value, iota, replacement } => {
                let declared = this.constant_declaration(ty, value, iota)?;
                replacement.map_or(Ok(declared.clone()), |replacement| this.replaced_constant(declared, replacement))
            }
            Syntax::Variable(initializer, position) => this.global(initializer, position, span).map(Entity::Global),
            Syntax::Type(declaration) => this.type_entity(declaration),
            Syntax::Function(declaration) => Ok(Entity::Function(declaration)),
        };
        let resolved = self.nested(span, |this| this.within(Scope::new(file, None), resolve));
        self.packages.members[id].entity = resolved.as_ref().map_or(Progress::Failed, |it| Progress::Done(it.clone()));
        resolved
    }

    fn load(&mut self, package: PackageId) {
        if !std::mem::replace(&mut self.packages.all[package].is_loaded, true) {
            let files = self.workspace.standard_package(self.packages.all[package].name).files;
            self.declare_files(package, files);
        }
    }

    pub(super) fn find_member(&mut self, package: PackageId, name: ast::Name<'a>) -> Checked<Option<Entity<'a>>> {
        let Package { name: package_name, is_standard, .. } = self.packages.all[package];
        let built_in = match package_name {
            "num" if is_standard => self.num_member(name.text),
            "meta" if is_standard => Some(meta::member(name.text)),
            _ => None,
        };
        if built_in.is_some() {
            return Ok(built_in);
        }
        self.load(package);
        self.packages.all[package].members.get(name.text).copied().map(|id| self.member(id, name.span)).transpose()
    }

    /// `package.Name`. The standard packages have no secrets from each other.
    pub(super) fn qualified(&mut self, package: PackageId, name: ast::Name<'a>) -> Checked<Entity<'a>> {
        if (is_exported(name.text) || self.is_standard())
            && let Some(entity) = self.find_member(package, name)?
        {
            return Ok(entity);
        }
        let candidates = self.exported_names(package);
        let Package { name: package, is_standard, ref members, .. } = self.packages.all[package];
        if members.contains_key(name.text) && !is_standard {
            return refuse(name.span, format!("package {package} does not export `{}`", name.text));
        }
        refuse(name.span, format!("in package {package}: {}", unknown("name", name.text, candidates)))
    }

    fn exported_names(&mut self, package: PackageId) -> Vec<&'a str> {
        self.load(package);
        let package = &self.packages.all[package];
        let built_in = intrinsic::names().filter(|_| package.is_standard && package.name == "num");
        package
            .members
            .keys()
            .copied()
            .chain(built_in.map(|name| -> &str { name }))
            .filter(|name| is_exported(name))
            .collect()
    }

    pub(super) fn standard_member(&mut self, package: &'a str, text: &'a str) -> Checked<Entity<'a>> {
        let package = self.standard_package(package);
        Ok(self.find_member(package, ast::Name { text, span: Span::NOWHERE })?.expect("the compiler names what exists"))
    }

    /// The plain generic function that stands for one of `num`'s built-in ones where that is not called.
    pub(super) fn num_function(&mut self, name: &str) -> Option<FunctionDeclarationId> {
        let package = self.standard_package("num");
        self.load(package);
        let member = self.packages.all[package].members.get(name).map(|&id| self.packages.members[id].syntax);
        if let Some(Syntax::Function(id)) = member { Some(id) } else { None }
    }

    /// Whether anything has needed a member of `runtime`.
    pub(super) fn runtime_uses(&self, name: &str) -> bool {
        let member = self.packages.standard.get("runtime").and_then(|&id| self.packages.all[id].members.get(name));
        member.is_some_and(|&id| !matches!(self.packages.members[id].entity, Progress::Waiting))
    }

    pub(super) fn load_standard_package(&mut self, name: &'a str) {
        let package = self.standard_package(name);
        self.load(package);
    }

    /// Looks among the current package's members and the current file's imports.
    pub(super) fn find_in_file(&mut self, name: ast::Name<'a>) -> Checked<Option<Entity<'a>>> {
        let file = self.scope.file;
        if let Some(entity) = self.find_member(self.packages.files[file].package, name)? {
            return Ok(Some(entity));
        }
        for index in 0..self.packages.files[file].imports.len() {
            let Import { name: bound, package, .. } = self.packages.files[file].imports[index];
            let found = match package {
                Some(package) if bound.text == "." && is_exported(name.text) => self.find_member(package, name)?,
                _ if bound.text == name.text && name.text != "_" => {
                    Some(package.map_or(Entity::Invalid, Entity::Package))
                }
                _ => None,
            };
            if found.is_some() {
                self.packages.files[file].imports[index].is_used = true;
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// The declaration of a type of the current package, which need not be understood yet.
    pub(super) fn type_declaration_named(&self, name: &str) -> Option<TypeDeclarationId> {
        let id = *self.packages.all[self.current_package()].members.get(name)?;
        if let Syntax::Type(declaration) = self.packages.members[id].syntax { Some(declaration) } else { None }
    }

    pub(super) fn names_in_file(&self) -> impl Iterator<Item = &'a str> {
        let imports = self.packages.files[self.scope.file].imports.iter().map(|import| import.name.text);
        self.packages.all[self.current_package()].members.keys().copied().chain(imports)
    }

    /// The program's `main`, if it is not a library.
    pub(super) fn find_main(&mut self, package: PackageId) -> Checked<Option<FunctionDeclarationId>> {
        match self.find_member(package, ast::Name { text: "main", span: Span::NOWHERE })? {
            Some(Entity::Function(main)) => Ok(Some(main)),
            _ => Ok(None),
        }
    }

    pub(super) fn mark_unchecked_code(&mut self, file: FileId) {
        self.packages.files[file].has_unchecked_code = true;
    }

    pub(super) fn warn_of_unused_imports(&mut self) {
        let files = self.packages.files.values().filter(|file| !file.has_unchecked_code);
        for Import { name, .. } in files.flat_map(|file| &file.imports).filter(|import| !import.is_used) {
            self.workspace.warnings.add(name.span.problem("this import is never used"));
        }
    }

    pub(super) fn package_of(&self, file: FileId) -> PackageId {
        self.packages.files[file].package
    }

    pub(super) fn turn_of(&self, file: FileId) -> usize {
        self.packages.all[self.package_of(file)].turn
    }

    pub(super) fn current_package(&self) -> PackageId {
        self.package_of(self.scope.file)
    }

    pub(super) fn package_name(&self, file: FileId) -> &'a str {
        self.packages.all[self.package_of(file)].name
    }

    pub(super) fn source_of(&self, file: FileId) -> Source<'a> {
        self.packages.files[file].source
    }

    pub(super) fn is_standard_file(&self, file: FileId) -> bool {
        self.packages.all[self.package_of(file)].is_standard
    }

    pub(super) fn is_standard(&self) -> bool {
        self.is_standard_file(self.scope.file)
    }

    /// The name that a member has in the module.
    pub(super) fn symbol(&self, file: FileId, name: &str) -> String {
        match self.package_name(file) {
            "main" if name != "main" => name.into(),
            package => format!("{package}.{name}"),
        }
    }

    /// A field's or a method's name, as the current package means it.
    pub(super) fn selector(&self, text: &'a str) -> Selector<'a> {
        Selector { text, package: (!is_exported(text)).then(|| self.current_package()) }
    }

    fn num_member(&mut self, name: &'a str) -> Option<Entity<'a>> {
        let (class, spelling) = match name {
            "Number" => (NumberClass::Any, "num.Number"),
            "Integer" => (NumberClass::Integer, "num.Integer"),
            "Float" => (NumberClass::Float, "num.Float"),
            "Fixed" => (NumberClass::Fixed, "num.Fixed"),
            _ => return intrinsic::names().any(|it| it == name).then_some(Entity::Builtin(Builtin::Num(name))),
        };
        let arena = self.workspace.arena;
        let unions = arena.alloc([&arena.alloc([Term::Numbers(class)])[..]]);
        let constraint = self.program.types.add(Type::Interface(Interface { methods: &[], unions }));
        Some(Entity::Type(self.program.types.spelled(constraint, spelling)))
    }
}

pub fn refers_to_itself(name: ast::Name, span: Span) -> Problem {
    name.span.problem(format!("`{}` is defined in terms of itself", name.text)).note(span, "it is needed here")
}
