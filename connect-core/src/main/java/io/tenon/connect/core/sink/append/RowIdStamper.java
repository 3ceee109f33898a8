package io.tenon.connect.core.sink.append;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.mapping.RowStamper;
import io.tenon.connect.core.sink.mapping.TargetTable;
import io.tenon.connect.core.sink.mapping.VersionColumn;
import io.tenon.connect.core.table.Table;
import java.math.BigInteger;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Gives each row of a source table with no key a {@link Table#ROW_ID}, which a replay gives it
 * again.
 */
final class RowIdStamper implements RowStamper {
  private final int rowId;
  private final Table.Versioning versioning;
  private final VersionColumn versionColumn;
  private final long generation;
  private final Object liveFlag;
  private final Map<TopicPartition, BigInteger> firstIds = new HashMap<>();

  RowIdStamper(TargetTable target, Table.Versioning versioning, long generation) {
    this.versioning = versioning;
    this.generation = generation;
    Table table = target.table();
    if (!versioning.obstacleToDeletes().isEmpty() || versioning.deleted() < 0) {
      throw new MisconfigurationException(
          table.name()
              + " needs a delete flag and no TTL, because an update deletes a row; let auto.create"
              + " make the table");
    }
    rowId = table.rowId();
    versionColumn = target.versionColumn();
    liveFlag = flag(table, 0);
  }

  /** The coerced value of the table's delete flag. */
  static Object flag(Table table, long value) {
    return table
        .columns()
        .get(requireNonNull(table.versioning()).deleted())
        .type()
        .from(null)
        .apply(value);
  }

  /** The lowest id of the partition's rows. */
  static BigInteger firstId(TopicPartition partition) {
    long hash =
        UUID.nameUUIDFromBytes(partition.toString().getBytes(UTF_8)).getMostSignificantBits();
    return BigInteger.valueOf(hash >>> 1).shiftLeft(Long.SIZE);
  }

  @Override
  public boolean replacesWholeRows() {
    return true;
  }

  /**
   * The version follows the partition's order whatever {@code version.field} says, because any two
   * rows may be equal.
   */
  @Override
  public void stamp(BufferedRecord record, @Nullable Object[] row, BitSet mentioned) {
    long version = generation + Math.max(record.kafkaVersion, record.offset);
    row[rowId] =
        firstIds
            .computeIfAbsent(record.route.source(), RowIdStamper::firstId)
            .add(BigInteger.valueOf(version));
    row[versioning.version()] = versionColumn.coerce(null, version);
    row[versioning.deleted()] = liveFlag;
    mentioned.set(rowId);
    mentioned.set(versioning.version());
    mentioned.set(versioning.deleted());
  }
}
