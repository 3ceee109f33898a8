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
 * What follows from an insert's terms and from its tables' present marks. Each conclusion is false
 * where a mark that it needs is missing.
 */
record WatermarkEvidence(StorageLayout layout, InsertMetadata metadata, BlockWatermarks now) {
  /** How long after the marks a statement that rests on them may start. */
  static final Duration LIFETIME = Duration.ofMinutes(1);

  /** Midnight, and each full hour, falls on such a boundary in every zone. */
  private static final long QUARTER_HOUR_MS = Duration.ofMinutes(15).toMillis();

  /** Whether the tables that only one server has are the ones that the insert was sent to. */
  boolean isSameServer() {
    return hasNoWatermarks()
        || metadata.watermarks().server().equals(now.server())
        || layout.storages().stream().noneMatch(StorageTable::isLocal);
  }

  /** Whether no table has gained a part, so the insert has stored nothing. */
  boolean isUnchanged() {
    return isComparable()
        && all(layout.storages(), (before, after) -> after.isUnchangedSince(before));
  }

  /** Whether the table has gained just as many rows as the insert has. */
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

  /** Whether a table may hold the insert's token without its part. Keeper records both at once. */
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

  /** Whether each table that got the insert's token still has it. */
  boolean remembersToken() {
    long window = Math.min(metadata.deduplicationWindow(), layout.deduplicationWindow());
    return window > 0
        && isSameServer()
        && layout.storages().stream().allMatch(storage -> remembers(storage, window));
  }

  /**
   * Whether the insert would make the same parts again. A token is kept for each partition and
   * shard, so it does not keep out rows that go to another one.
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

  /** Whether the table still has each row that it got, as it got it, unless the row has expired. */
  boolean rowsAreIntact() {
    List<StorageTable> direct = layout.direct();
    return all(direct, (before, after) -> after.mutation() <= before.mutation())
        && metadata.routingDigest().equals(layout.routingDigest())
        // Rows of a dropped partition may be sent again, unless views would get them twice.
        && (!layout.hasViews()
            || all(
                direct,
                (before, after) ->
                    after.block() >= before.block() && after.partitions() >= before.partitions()));
  }

  /** A number such that each part with rows of the insert ends after it, or else 0. */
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

  /** Half the window is left for the parts that come while the insert is sent again. */
  private boolean remembers(StorageTable storage, long window) {
    long age = now.time() + 2 * LIFETIME.toMillis() - metadata.watermarks().time();
    if (age / 1000 >= storage.deduplication().seconds()) {
      return false;
    } else if (metadata.watermarks().of(storage) == null) {
      // A view's table that was made since then has none of the rows.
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

  /** Elsewhere a part may be on its way, or not yet be on the replica that has answered. */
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
