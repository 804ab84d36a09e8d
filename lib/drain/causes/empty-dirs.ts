/** Most emptyDirs are scratch. Only names and mount paths can tell the few that hold data. */
import { sentenceList } from '../../text/prose';
import { isActive, type LinkedPod } from '../cluster-index';
import type { DrainContext } from '../context';
import type { EmptyDir } from '../kube/objects';
import type { Cause } from '../result';

const DATABASES =
  'postgres|postgresql|pgsql|mysql|mariadb|mongo|mongodb|cassandra|clickhouse|couchdb|elasticsearch|opensearch|etcd|influxdb2?|kafka|minio|neo4j|rabbitmq|zookeeper';
const DATABASE_IMAGE = new RegExp(`(^|/)(${DATABASES})([:@]|$)`);
const DATABASE_PATH = new RegExp(
  `^(/(var/lib|bitnami)/(${DATABASES})(/\\d+)?(/data|/mnesia)?(/pgdata)?|/usr/share/(${DATABASES})/data|/data/db|/pgdata)/?$`,
);
const DATA = /(^|[-_/])(data|datadir|pgdata|db|database|storage)(\/?$|-(dir|vol|volume)$)/;
/** Sidecars bring volumes such as `istio-data`. */
const SCRATCH = /(^|[-_/.])(te?mp|caches?|scratch|logs?|run|sockets?|config|istio|envoy)($|[-_/])/;
/** Argo CD can rebuild all that its Redis holds. */
const CACHE = /cache|argocd/;

function holdsData(pod: LinkedPod, { name, inMemory, paths }: EmptyDir): boolean {
  if (inMemory) return false;
  if (paths.some((path) => DATABASE_PATH.test(path))) return true;
  const { kind, name: owner } = pod.workload;
  const stateful = kind === 'StatefulSet' || pod.images.some((image) => DATABASE_IMAGE.test(image));
  const signs = [name, ...paths];
  return (
    stateful &&
    pod.claims.length === 0 &&
    !CACHE.test(owner) &&
    signs.some((sign) => DATA.test(sign)) &&
    !signs.some((sign) => SCRATCH.test(sign))
  );
}

export function emptyDirData(_: DrainContext, pod: LinkedPod): Cause[] {
  const lost = pod.runsOnce || !isActive(pod) ? [] : pod.emptyDirs.filter((volume) => holdsData(pod, volume));
  if (lost.length === 0) return [];
  const names = sentenceList(lost.map(({ name }) => name));
  return [
    {
      cause: 'emptydir-data',
      brief: `its data is in emptyDir ${names}`,
      summary: `It seems to keep data in emptyDir ${names}, which is lost when the pod is evicted.`,
      fixes: [
        {
          text: 'Unless it can be rebuilt, back the data up before the drain. Then move it to a PersistentVolumeClaim, a change that also empties the volume.',
        },
      ],
    },
  ];
}
