import { dirname, isAbsolute, relative, resolve } from 'node:path';
import { groupBy, unique } from '../../../model/collections';
import { fileType } from '../../file-types';
import { textOf, type Dictionary } from '../../value';
import type { Reading } from '..';
import { Documents } from './documents';
import { holdIgnored } from './eks';
import { finderOf, siteOf } from './finders';
import { loadParser, readHclArguments } from './hcl';
import { Instance, type Context, type Copy } from './instance';
import { readJsonArguments } from './json';
import { emptyModule, Modules, type Module } from './modules';
import { constant, isSwitchedOff, literalsIn, type Block } from './syntax';
import { Terragrunt } from './terragrunt';
import { assignVarFiles, noInputs, VarFileChoice } from './tfvars';
import { VariableLog } from './variables';
import { explore, TooComplex, type World } from './worlds';

/** Goes from a block to each pin that it leads to. */
class Walker {
  private readonly relevant = new Map<Module, Block[]>();

  constructor(
    private readonly context: Context,
    private readonly reading: Reading,
  ) {}

  /** The blocks of a module that hold pins, or call a module that does. */
  blocksOf(module: Module): Block[] {
    let blocks = this.relevant.get(module);
    if (!blocks) {
      // While it is being worked out, a module that calls itself counts as relevant, and is then refused.
      this.relevant.set(module, [...module.blocks]);
      blocks = module.blocks.filter((block) => {
        const inner = this.context.modules.calledBy(module, block);
        if (!(inner ? this.blocksOf(inner).length > 0 : finderOf(block))) return false;
        if (isSwitchedOff(block))
          this.reading.found.dismiss([...block.body.values()].flatMap(literalsIn), 'its block is switched off');
        return !isSwitchedOff(block);
      });
      this.relevant.set(module, blocks);
    }
    return blocks;
  }

  visit(copy: Copy | undefined): void {
    const inner = copy?.instance.enter(copy);
    const block = inner?.world.pick(this.blocksOf(inner.module));
    if (inner && block) this.visit(inner.world.pick(inner.copiesOf(block)));
    if (!copy || inner) return;
    finderOf(copy.block, () => copy.args.entries.keys())?.(this.reading.found, copy, this.reading.manifests);
    holdIgnored(this.reading.found, copy);
  }

  explore(start: Pick<Copy, 'block' | 'address'>, visit: (world: World) => void): void {
    try {
      explore(visit);
    } catch (error) {
      if (!(error instanceof TooComplex || error instanceof RangeError)) throw error;
      this.reading.found.gap(siteOf(start), `${start.address} has too many combinations or levels to evaluate`);
    }
    this.reading.found.route = undefined;
  }
}

/** Reads each unit, and gives the local modules that they call. */
function findInUnits(
  paths: readonly string[],
  terragrunt: Terragrunt,
  walker: Walker,
  context: Context,
  { files, found }: Reading,
): Module[] {
  const called: Module[] = [];
  for (const path of paths) {
    const isParsed = files.parse(path, (source) => {
      const file = terragrunt.parse({ source, from: 0, to: source.text.length });
      if (file instanceof Error) throw file;
      return true;
    });
    const [folder, at] = [dirname(path), { file: files.targetOf(path), line: 1 }];
    const address = `unit["${files.nameOf(folder)}"]`;
    const blockOf = (source: string): Block => ({
      type: 'module',
      labels: [],
      body: new Map([['source', constant(source, at)]]),
      at,
    });
    if (!isParsed) continue;
    walker.explore({ block: blockOf(''), address }, (world) => {
      const call = terragrunt.callOf(path, world);
      const source = call.source.type === 'unknown' ? call.source.id : (textOf(call.source) ?? '');
      const isLocal = call.source.type === 'text' && (isAbsolute(source) || !/:|@|^[\w-]+\.\w+\//.test(source));
      const block = blockOf(isLocal ? `./${relative(folder, resolve(folder, source))}` : source);
      const instance = new Instance(world, context, emptyModule(folder), {
        varFiles: new VarFileChoice(noInputs(), world),
      });
      const module = context.modules.calledBy(instance.module, block);
      if (module) called.push(module);
      if (module ? walker.blocksOf(module).length === 0 : source === '.') return;
      const args: Dictionary = call.args();
      found.route = () => ({ paths: [files.nameOf(folder)], assumed: world.assumptions(), alike: [] });
      walker.visit({ block, address, args, instance });
    });
  }
  return called;
}

/** The modules that nothing calls, and those that only call each other. */
function rootsOf(modules: Modules, calledByUnits: readonly Module[]): Module[] {
  const calledFrom = (module: Module): Module[] =>
    module.blocks.flatMap((block) => modules.calledBy(module, block) ?? []);
  const called = new Set([...calledByUnits, ...modules.listed.flatMap(calledFrom)]);
  const uncalled = modules.listed.filter((module) => !called.has(module));
  const reached = new Set([...uncalled, ...calledByUnits]);
  for (const module of reached) for (const inner of calledFrom(module)) reached.add(inner);
  return [...uncalled, ...modules.listed.filter((module) => !reached.has(module))];
}

/** Finds the pins of Terraform, tfvars and Terragrunt files, starting from each unit and each module that nothing calls. */
export async function findInTerraform(paths: readonly string[], reading: Reading): Promise<void> {
  const { files, found } = reading;
  const parser = await loadParser();
  const byType = groupBy(paths, fileType);
  const varPaths = byType.get('variables') ?? [];
  const modules = new Modules(reading, parser, byType.get('config') ?? []);
  const context = { modules, documents: new Documents(reading, parser), variables: new VariableLog() };
  const walker = new Walker(context, reading);
  const varFiles = varPaths.flatMap((path) => {
    const values = files.parse(path, (source) =>
      path.endsWith('.json') ? readJsonArguments(source) : readHclArguments(parser, source),
    );
    return values ? { path, name: files.nameOf(path), values } : [];
  });

  const terragrunt = new Terragrunt(files, context.documents, parser, groupBy(varPaths, dirname));
  const roots = rootsOf(modules, findInUnits(byType.get('terragrunt') ?? [], terragrunt, walker, context, reading));
  const inputs = assignVarFiles(
    varFiles.filter(({ path }) => !terragrunt.claimed.has(path)),
    modules.listed,
    roots,
  );
  for (const root of unique([...roots, ...inputs.keys()])) {
    const [own, folder] = [inputs.get(root) ?? noInputs(), files.nameOf(root.folder)];
    for (const block of walker.blocksOf(root)) {
      let copies = 0;
      const visit = (copiesOf: (instance: Instance) => Copy[]): void => {
        walker.explore({ block, address: block.labels.join('.') }, (world) => {
          const choice = new VarFileChoice(own, world);
          found.route = () => ({
            paths: [...choice.passed(), folder],
            assumed: world.assumptions(),
            alike: choice.alike(),
          });
          const copy = world.pick(copiesOf(new Instance(world, context, root, { varFiles: choice })));
          copies += copy ? 1 : 0;
          walker.visit(copy);
        });
      };
      visit((instance) => instance.copiesOf(block));
      // A block that the files never switch on is there to be switched on from outside.
      if (copies === 0 && block.body.has('count')) visit((instance) => instance.copiesOf(block, 1));
    }
  }
  const read = new Set(varFiles.map(({ path }) => path));
  context.variables.report(
    reading,
    inputs,
    read,
    varPaths.filter((path) => !read.has(path)),
  );
}
