/** The data sources through which a version or an image is looked up. */
import { isPinnedName } from '../../image-names';
import {
  derived,
  field,
  isBlank,
  isOpaque,
  itemsOf,
  textOf,
  type Dictionary,
  type Unknown,
  type Value,
} from '../../value';

/** A data source that asks for the newest version floats. Where it takes a prefix or a name, that is the pin. */
export function lookedUp(type: string, args: Dictionary, open: Unknown): Value {
  const floating = { ...derived(open, ''), floats: true };
  if (type === 'google_container_engine_versions' || type === 'azurerm_kubernetes_service_versions') {
    const prefix = field(args, 'version_prefix');
    if (isBlank(prefix)) return floating;
    return /latest_\w*version$/.test(open.id) && !open.id.includes('release_channel') ? prefix : open;
  }
  if (type === 'aws_ssm_parameter') {
    const name = field(args, 'name');
    const path = name.type === 'unknown' ? name.id : isOpaque(name) ? '' : (textOf(name) ?? '');
    return /^\/aws\/service\/.*(recommended|latest)/.test(path) ? floating : open;
  }
  if (type === 'aws_ami') {
    const filter = itemsOf(field(args, 'filter')).find((one) => textOf(field(one, 'name')) === 'name');
    const [name] = filter ? itemsOf(field(filter, 'values')) : [];
    if (isPinnedName(name)) return name;
  }
  return type === 'aws_eks_addon_version' || textOf(field(args, 'most_recent')) === 'true' ? floating : open;
}
