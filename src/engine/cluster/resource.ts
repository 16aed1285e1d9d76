import { toTime } from '../../formats/time.ts';
import { groupOf, ownerOf } from '../../kube/metadata.ts';
import type { NonEmpty } from '../../model/collections.ts';
import { entity, type Entity } from '../../model/entity.ts';
import type { Evidence } from '../../model/evidence.ts';
import {
  isObject,
  numberAt,
  objectAt,
  stringAt,
  valueAt,
  valueOnPath,
  type Json,
  type JsonObject,
  type Path,
} from '../../model/json.ts';
import type { Source } from '../../model/observation.ts';
import type { Line } from '../../model/records.ts';
import type { Condition, Resource } from '../../model/resource.ts';
import type { Time } from '../../model/time.ts';
import { citeLine, citeText } from '../scan/citations.ts';
import type { ScannedValue } from '../scan/harvest.ts';
import { merged, pathInCopy } from './merge.ts';

/** An object as one or more files show it. Partial copies add up, and a manifest fills in what they do not show. */
export class ScannedResource implements Resource {
  readonly kind: string;
  readonly name: string;
  readonly namespace: string | undefined;
  readonly group: string;
  readonly partial: boolean;
  readonly source: Source;
  readonly value: Json;
  private readonly copies: NonEmpty<ScannedValue>;
  private knownOwner: { owner: Entity | undefined } | undefined;
  private parsedConditions: Condition[] | undefined;

  /** `copies` has the most trusted first. */
  constructor(copies: NonEmpty<ScannedValue>) {
    const [best] = copies;
    this.partial = valueAt(best.located.value, 'partial') === true;
    this.copies = this.partial ? copies : [best];
    this.value = this.partial ? merged(copies.map(({ located }) => located.value)) : best.located.value;
    this.source = best.source;
    this.kind = best.documentKind ?? this.string('kind') ?? 'Unknown';
    this.name = best.documentKind ? best.source.file : (this.string('metadata', 'name') ?? '');
    this.namespace = this.string('metadata', 'namespace');
    this.group = groupOf(this.value);
  }

  get manifest(): boolean {
    return isManifest(this.value);
  }

  get createdAt(): Time | undefined {
    return this.time('metadata', 'creationTimestamp');
  }

  get labels(): JsonObject {
    return objectAt(this.at('metadata', 'labels') ?? this.at('someLabels'));
  }

  get owner(): Entity | undefined {
    return (this.knownOwner ??= { owner: this.findOwner() }).owner;
  }

  private findOwner(): Entity | undefined {
    const owner = ownerOf(this.value);
    const [kind, name] = [stringAt(owner, 'kind'), stringAt(owner, 'name')];
    return kind && name ? entity(kind, name, kind === 'Node' ? undefined : this.namespace) : undefined;
  }

  get conditions(): Condition[] {
    return (this.parsedConditions ??= this.array('status', 'conditions').map((condition, index) => {
      const message = stringAt(condition, 'message') ?? '';
      return {
        type: stringAt(condition, 'type') ?? '',
        status: conditionStatus(condition),
        reason: stringAt(condition, 'reason') ?? '',
        message,
        since: toTime(valueAt(condition, 'lastTransitionTime')),
        cite: () => this.citeOpening(message, 'status', 'conditions', index, message ? 'message' : 'status'),
        citeWhole: () =>
          this.citeWithin(message.split('\n')[0]!, 'status', 'conditions', index, message ? 'message' : 'status'),
      };
    }));
  }

  condition(type: string): Condition | undefined {
    return this.conditions.find((condition) => condition.type === type);
  }

  annotation(key: string): string | undefined {
    return this.string('metadata', 'annotations', key);
  }

  at(...path: Path): Json | undefined {
    return valueOnPath(this.value, path);
  }

  string(...path: Path): string | undefined {
    const value = valueOnPath(this.value, path);
    return typeof value === 'string' ? value : undefined;
  }

  number(...path: Path): number | undefined {
    return numberAt(this.value, ...path);
  }

  array(...path: Path): Json[] {
    const value = valueOnPath(this.value, path);
    return Array.isArray(value) ? value : [];
  }

  time(...path: Path): Time | undefined {
    return toTime(valueOnPath(this.value, path));
  }

  cite(...path: Path): Evidence {
    const [{ located, source, contextOf }, own] = this.copyWith(path.length > 0 ? path : ['metadata', 'name']);
    const line = located.linesAt(own)[0]!;
    if (this.kind === 'Secret') return citeLine(source, withoutValues(line, own));
    const evidence = citeLine(source, line);
    return contextOf ? { ...evidence, context: contextOf(evidence.line) } : evidence;
  }

  citeWithin(text: string, ...path: Path): NonEmpty<Evidence> {
    if (this.kind === 'Secret') return [this.cite(...path)];
    const [{ located, source, contextOf }, own] = this.copyWith(path);
    const cited = citeText(source, located.linesAt(own), text);
    if (contextOf) for (const evidence of cited) evidence.context = contextOf(evidence.line);
    return cited;
  }

  // A literal block's first line is only `message: |-`, so the line with the first words is sought.
  private citeOpening(text: string, ...path: Path): Evidence {
    return text ? this.citeWithin(text.slice(0, 20), ...path)[0] : this.cite(...path);
  }

  /** The copy that the value at `path`, or else its nearest holder, came from; and its path there. */
  private copyWith(path: Path): [ScannedValue, Path] {
    for (let length = path.length; length > 0 && this.copies.length > 1; length--) {
      const known = path.slice(0, length);
      if (this.at(...known) === undefined) continue;
      for (const copy of this.copies) {
        const own = pathInCopy(this.value, copy.located.value, known);
        if (own) return [copy, [...own, ...path.slice(length)]];
      }
    }
    return [this.copies[0], path];
  }
}

/** It was never stored, and says nothing of how things stand. */
export function isManifest(value: Json): boolean {
  const isStored = ['uid', 'resourceVersion', 'creationTimestamp'].some((key) => stringAt(value, 'metadata', key));
  const isWhole = valueAt(value, 'partial') !== true && valueAt(value, 'metadata') !== undefined;
  return isWhole && !isStored && !hasContent(valueAt(value, 'status'));
}

// A Secret's values may be compared, but no citation holds one.
function withoutValues({ line, text }: Line, [section, key]: Path): Line {
  if (!/^(?:string)?data$/i.test(String(section)))
    return { line, text: text.split(/(?<=\b(?:string)?data\\?"?:)/i, 1)[0]! };
  const name = [key, section].map(String).find((each) => text.includes(each));
  return { line, text: name ?? /^\s*[\w.-]+:|^Data$/.exec(text)?.[0] ?? '' };
}

/** Hand-written YAML leaves `True` unquoted, which makes it a boolean. */
export function conditionStatus(condition: Json): string {
  const status = valueAt(condition, 'status');
  if (typeof status === 'boolean') return status ? 'True' : 'False';
  return typeof status === 'string' ? status : '';
}

function hasContent(value: Json | undefined): boolean {
  return isObject(value) && Object.values(value).some((each) => !isObject(each) || hasContent(each));
}
