import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { Parser } from 'web-tree-sitter';
import { groupBy } from '../../../model/collections';
import { fileType } from '../../file-types';
import type { Reading } from '..';
import { readHclBlocks } from './hcl';
import { readJsonBlocks } from './json';
import { constantOf, literalsIn, type Block, type Expr } from './syntax';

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
  /** The providers that it configures or has resources of, such as `aws`. */
  readonly clouds: ReadonlySet<string>;
}

export function emptyModule(folder: string): Module {
  return { folder, blocks: [], named: new Map(), locals: new Map(), providers: [], clouds: new Set() };
}

const addressOf = ({ type, labels }: Block): string => [type, ...labels].join('.');
const isOverride = (path: string): boolean => /(^|_)override\.[^_]+$/.test(basename(path));

/** Loads each folder once. A module that lies outside the listed files is loaded when something calls it. */
export class Modules {
  readonly listed: readonly Module[];
  private readonly loaded = new Map<string, Module>();
  private readonly called = new Map<Block, Module | undefined>();

  constructor(
    private readonly reading: Reading,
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
    const { files, found } = this.reading;
    for (const path of paths.filter((one) => !active.includes(one)))
      found.dismissed.push({
        file: files.targetOf(path),
        reason: 'OpenTofu reads the .tofu file of the same name instead',
      });
    const clouds = new Set<string>();
    const noting: typeof wanted = (type, labels) => {
      if (/^(provider|resource|data)$/.test(type)) clouds.add(labels[0]?.replace(/[_-].*/, '') ?? '');
      return wanted(type, labels);
    };
    const blocks: Block[] = [];
    const named = new Map<string, Block>();
    for (const path of active.toSorted((a, b) => Number(isOverride(a)) - Number(isOverride(b)))) {
      const read = path.endsWith('.json') ? readJsonBlocks : readHclBlocks;
      for (const block of files.parse(path, (source) => read(this.parser, source, noting)) ?? []) {
        const base = isOverride(path) ? named.get(addressOf(block)) : undefined;
        if (base)
          found.dismiss(
            [...block.body.keys()].flatMap((key) => literalsIn(base.body.get(key))),
            'an override file replaces it',
          );
        const merged = base ? { ...base, body: new Map([...base.body, ...block.body]) } : block;
        blocks[base ? blocks.indexOf(base) : blocks.length] = merged;
        named.set(addressOf(block), merged);
      }
    }
    const locals = new Map(blocks.flatMap(({ type, body }) => (type === 'locals' ? [...body] : [])));
    const module = {
      folder,
      blocks,
      named,
      locals,
      clouds,
      providers: blocks.filter(({ type }) => type === 'provider'),
    };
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
    const configs = (): string[] =>
      this.reading.files.list(folder, 'shallow').filter((file) => fileType(file) === 'config');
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
