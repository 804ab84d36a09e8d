import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { Parser } from 'web-tree-sitter';
import { groupBy } from '../../../model/collections';
import { fileType, type Files } from '../../files';
import { readHclBlocks } from './hcl';
import { readJsonBlocks } from './json';
import { constantOf, type Block, type Expr } from './syntax';

/** The resources and data sources that hold a pin, or that one may pass through. The rest are not even converted. */
const KEPT =
  /^(aws_eks_|aws_launch_template$|aws_ssm_parameter$|aws_ami$|google_container_|azurerm_kubernetes_|kube(rnetes|ctl)_manifest$|time_sleep$|terraform_data$)/;

function wanted(type: string, [label = '']: readonly string[]): boolean {
  if (type === 'resource' || type === 'data') return KEPT.test(label);
  return ['module', 'variable', 'locals', 'output'].includes(type) || (type === 'provider' && label === 'aws');
}

/** The Terraform files of one folder. */
export interface Module {
  readonly folder: string;
  readonly blocks: readonly Block[];
  /** By address, such as `variable.region` or `resource.aws_eks_cluster.this`. */
  readonly named: ReadonlyMap<string, Block>;
  readonly locals: ReadonlyMap<string, Expr>;
  readonly providers: readonly Block[];
}

const addressOf = ({ type, labels }: Block): string => [type, ...labels].join('.');
const isOverride = (path: string): boolean => /(^|_)override\.[^_]+$/.test(basename(path));

/** Loads each folder once. A module that lies outside the listed files is loaded when something calls it. */
export class Modules {
  readonly listed: readonly Module[];
  private readonly loaded = new Map<string, Module>();
  private readonly called = new Map<Block, Module | undefined>();

  constructor(
    private readonly files: Files,
    private readonly parser: Parser,
    paths: readonly string[],
  ) {
    this.listed = [...groupBy(paths, dirname)].map(([folder, own]) => this.load(folder, own));
  }

  private load(folder: string, paths: readonly string[]): Module {
    const present = new Set(paths);
    // OpenTofu reads main.tofu in place of main.tf.
    const active = paths.filter(
      (path) => !/\.tf(\.json)?$/.test(path) || !present.has(path.replace(/\.tf(\.json)?$/, '.tofu$1')),
    );
    const blocks: Block[] = [];
    const named = new Map<string, Block>();
    for (const path of active.toSorted((a, b) => Number(isOverride(a)) - Number(isOverride(b)))) {
      const read = path.endsWith('.json') ? readJsonBlocks : readHclBlocks;
      for (const block of this.files.parse(path, (source) => read(this.parser, source, wanted)) ?? []) {
        const base = isOverride(path) ? named.get(addressOf(block)) : undefined;
        const merged = base ? { ...base, body: new Map([...base.body, ...block.body]) } : block;
        blocks[base ? blocks.indexOf(base) : blocks.length] = merged;
        named.set(addressOf(block), merged);
      }
    }
    const locals = new Map(blocks.flatMap(({ type, body }) => (type === 'locals' ? [...body] : [])));
    const module = { folder, blocks, named, locals, providers: blocks.filter(({ type }) => type === 'provider') };
    this.loaded.set(folder, module);
    return module;
  }

  /** The local module that a block calls, if it exists. */
  calledBy(caller: Module, block: Block): Module | undefined {
    if (!this.called.has(block))
      this.called.set(block, isLocal(block) ? this.open(resolve(caller.folder, moduleSourceOf(block))) : undefined);
    return this.called.get(block);
  }

  private open(path: string): Module | undefined {
    let folder: string;
    try {
      folder = realpathSync(path);
      if (!statSync(folder).isDirectory()) return undefined;
    } catch {
      return undefined;
    }
    const configs = (): string[] => this.files.list(folder, 'shallow').filter((file) => fileType(file) === 'config');
    const module = this.loaded.get(folder) ?? this.load(folder, configs());
    return module.blocks.length > 0 ? module : undefined;
  }
}

export function moduleSourceOf(block: Block): string {
  return constantOf(block.body.get('source')) ?? '';
}

function isLocal(block: Block): boolean {
  return block.type === 'module' && /^\.\.?(\/|$)/.test(moduleSourceOf(block));
}
