package io.tenon.connect.clickhouse.recovery;

import io.tenon.connect.clickhouse.state.BlockWatermarks;
import io.tenon.connect.clickhouse.state.BlockWatermarks.Watermark;
import io.tenon.connect.clickhouse.state.InsertMetadata;
import io.tenon.connect.clickhouse.table.Sharding;
import io.tenon.connect.clickhouse.table.StorageLayout;
import io.tenon.connect.clickhouse.table.StorageTable;
import java.time.Duration;
import java.util.List;
import java.util.function.BiPredicate;

/**
 * What can be concluded about an insert in doubt by comparing the block number watermarks from
 * before the insert with the present watermarks. A conclusion is false if a watermark that it needs
 * is missing.
 */
record WatermarkEvidence(StorageLayout layout, InsertMetadata metadata, BlockWatermarks now) {
  /** How long after the watermarks were read a statement that relies on them may still start. */
  static final Duration LIFETIME = Duration.ofMinutes(1);

  /** In every time zone, midnight and each full hour fall on a quarter of an hour in UTC. */
  private static final long QUARTER_HOUR_MS = Duration.ofMinutes(15).toMillis();

  /**
   * Whether the server that answers is the server that got the insert. This is also true if no
   * table is local to one server, or if the intent recorded no server.
   */
  boolean isSameServer() {
    return hasNoWatermarks()
        || metadata.watermarks().server().equals(now.server())
        || layout.storages().stream().noneMatch(StorageTable::isLocal);
  }

  /** Whether no table has gained a part, which proves that the insert stored nothing. */
  boolean isUnchanged() {
    return isComparable()
        && all(layout.storages(), (before, after) -> after.isUnchangedSince(before));
  }

  /** Whether the table has gained exactly as many rows as the insert has. */
  boolean grewByInsert() {
    return isComparable()
        && all(
            layout.direct(),
            (before, after) -> after.rows() - before.rows() == metadata.size().rows());
  }

  /** Whether each table behind a view has gained the one part that an insert gives it. */
  boolean viewsGrewByOnePart() {
    return isComparable()
        && layout.behindViews().stream().allMatch(each -> each.table().partitionKey().isEmpty())
        && all(layout.behindViews(), (before, after) -> after.block() == before.block() + 1);
  }

  /**
   * Whether a server has restarted since the insert, so that a table may have the deduplication
   * token without its part. Replicated tables are exempt, because Keeper records both atomically.
   */
  boolean hasRestarted() {
    return (hasNoWatermarks() && hasRestartedSince(metadata.watermarks().time()))
        || layout.storages().stream()
            .filter(storage -> !storage.table().isReplicated())
            .anyMatch(
                storage -> {
                  Watermark before = metadata.watermarks().of(storage);
                  Watermark after = now.of(storage);
                  return before != null && after != null && after.hasRestartedSince(before);
                });
  }

  boolean hasRestartedSince(long time) {
    return layout.storages().stream()
        .filter(storage -> !storage.table().isReplicated())
        .map(now::of)
        .anyMatch(after -> after != null && after.started() > time);
  }

  /**
   * Whether each table that recorded the insert's deduplication token is sure to remember it still.
   */
  boolean remembersToken() {
    long window = Math.min(metadata.deduplicationWindow(), layout.deduplicationWindow());
    return window > 0
        && isSameServer()
        && layout.storages().stream().allMatch(storage -> remembers(storage, window));
  }

  /**
   * Whether the insert would make the same parts if it were sent again. A table keeps a
   * deduplication token for each partition and shard, so the token does not stop rows that now go
   * to another partition or shard.
   */
  boolean makesSameParts(boolean sameRows) {
    Sharding sharding = layout.sharding();
    boolean onePart =
        (sharding == null || sharding.key().isEmpty())
            && !layout.hasViews()
            && layout.storages().stream().allMatch(each -> each.table().partitionKey().isEmpty());
    return hasNoWatermarks()
        || ((sameRows || onePart)
            && metadata.routingDigest().equals(layout.routingDigest())
            && (!layout.partitionsByClock()
                || metadata.watermarks().time() / QUARTER_HOUR_MS
                    == (now.time() + LIFETIME.toMillis()) / QUARTER_HOUR_MS));
  }

  /** Whether every stored row that has not expired is still in the table, unaltered. */
  boolean rowsAreIntact() {
    List<StorageTable> direct = layout.direct();
    return all(direct, (before, after) -> after.mutation() <= before.mutation())
        && metadata.routingDigest().equals(layout.routingDigest())
        // The rows of a dropped partition may be sent again, unless views would then get them
        // twice.
        && (!layout.hasViews()
            || all(
                direct,
                (before, after) ->
                    after.block() >= before.block() && after.partitions() >= before.partitions()));
  }

  /**
   * A block number from before the insert, or 0 if none is known. Each part that holds rows of the
   * insert ends with a higher number.
   */
  long lastBlockBefore() {
    List<StorageTable> direct = layout.direct();
    boolean numbered =
        direct.stream().allMatch(each -> each.table().engine().equals("MergeTree"))
            && all(direct, (before, after) -> after.block() >= before.block());
    return numbered
        ? direct.stream()
            .map(metadata.watermarks()::of)
            .mapToLong(after -> after == null ? 0 : after.block())
            .min()
            .orElse(0)
        : 0;
  }

  /** How many rows the table's parts hold. */
  long rows() {
    return layout.direct().stream()
        .map(now::of)
        .mapToLong(after -> after == null ? 0 : after.rows())
        .sum();
  }

  /** Half of the window is kept in reserve for parts that arrive while the insert is sent again. */
  private boolean remembers(StorageTable storage, long window) {
    long age = now.time() + 2 * LIFETIME.toMillis() - metadata.watermarks().time();
    if (age / 1000 >= storage.deduplication().seconds()) {
      return false;
    } else if (metadata.watermarks().of(storage) == null) {
      // A view's table that was created after the insert has none of its rows.
      return hasNoWatermarks() || !storage.direct();
    }
    return all(
        List.of(storage),
        (before, after) -> {
          long parts =
              storage.table().isReplicated()
                  ? after.blockSum() - before.blockSum()
                  : after.block() - before.block();
          return parts >= 0 && 2 * parts <= window;
        });
  }

  private boolean hasNoWatermarks() {
    return metadata.watermarks().server().isEmpty();
  }

  /**
   * Watermarks give exact answers only for local tables. In other tables, a part may still be on
   * its way to a shard, or to the replica that answered.
   */
  private boolean isComparable() {
    return !hasNoWatermarks() && layout.isLocal() && isSameServer();
  }

  private boolean all(List<StorageTable> storages, BiPredicate<Watermark, Watermark> test) {
    return storages.stream()
        .allMatch(
            storage -> {
              Watermark before = metadata.watermarks().of(storage);
              Watermark after = now.of(storage);
              return before != null
                  && after != null
                  && before.isKnown()
                  && after.isKnown()
                  && test.test(before, after);
            });
  }
}
