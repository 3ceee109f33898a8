package io.tenon.connect.core.sink.replay;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.offset.RecordVersions;
import io.tenon.connect.core.sink.append.ReplacingStamper;
import io.tenon.connect.core.sink.append.ReplayAppender;
import io.tenon.connect.core.sink.config.AppendOptions;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.sink.mapping.TargetTable;
import io.tenon.connect.core.store.AppendStore;
import io.tenon.connect.core.store.VersionStore;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.version.ReplayLog;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Replays into tables that keep the highest version of each key, which needs no lock. A dead letter
 * that no written record has overtaken takes the version that the first connector has committed
 * with its offset. No record before that offset has a higher one, and a tie goes to the later
 * insert. Every record from that offset on has a higher one, whenever it is written.
 */
final class AppendTarget implements ReplayTarget {
  /** Each dead letter's stream is named in the text of a query. */
  private static final int BATCH = 200;

  /** A version from a timestamp is higher than this, and a plain offset is lower. */
  private static final long HIGHEST_OFFSET = 1L << 47;

  private final AppendOptions options;
  private final AppendStore store;
  private final ReplayLog.AfterRows log;
  private final ReplayAppender appender;
  private final RecordMapper mapper;
  private final TopicReader reader;

  /** The first connector's committed offsets, where the round's versions come from them. */
  private final Map<TopicPartition, Long> versioned = new HashMap<>();

  AppendTarget(
      AppendOptions options,
      AppendStore store,
      ReplayAppender appender,
      RecordMapper mapper,
      TopicReader reader) {
    this.options = options;
    this.store = store;
    this.appender = appender;
    this.mapper = mapper;
    this.reader = reader;
    log = (ReplayLog.AfterRows) ((ReplayLog.Keeper) store).replays();
  }

  @Override
  public ReplayLog log() {
    return log;
  }

  @Override
  public int batchSize() {
    return BATCH;
  }

  @Override
  public Map<TopicPartition, Long> start(
      String connector, List<MappedRecord> letters, Set<TopicPartition> contested) {
    Map<TopicPartition, OffsetAndMetadata> committed = reader.committed(connector);
    Map<TopicPartition, Long> written = new HashMap<>();
    committed.forEach((partition, offset) -> written.put(partition, offset.offset()));
    versioned.clear();
    if (options.versionsFromKafka()) {
      versioned.putAll(written);
      versioned
          .keySet()
          .removeIf(partition -> RecordVersions.committedWith(committed.get(partition)) < 0);
      Map<TargetTable, Long> highest = new HashMap<>();
      letters.forEach(letter -> stamp(letter, committed.get(letter.partition()), highest));
    }
    return written;
  }

  @Override
  public WrittenOffsets progress(Set<TopicPartition> partitions) {
    return new WrittenOffsets(versioned, false);
  }

  @Override
  public void write(Set<TopicPartition> partitions, Function<WrittenOffsets, Remainders> plan) {
    Remainders remainders = plan.apply(progress(partitions));
    Map<String, List<TableChange>> byLetter = new LinkedHashMap<>();
    remainders.changes().forEach((letter, changes) -> byLetter.put(letter.id(), changes));
    Map<Table, List<VersionStore.Entry>> entries = ReplayLog.Replayed.byTable(remainders.entries());
    entries.keySet().forEach(log::take);
    appender.append(byLetter);
    entries.forEach(log::add);
  }

  /**
   * If no version was committed, the table's highest takes its place, and the whole topic counts as
   * written. Plain offsets do not compare between partitions, so for those the offset is the
   * version.
   */
  private void stamp(
      MappedRecord letter, @Nullable OffsetAndMetadata committed, Map<TargetTable, Long> highest) {
    long version = RecordVersions.committedWith(committed);
    if (version < 0) {
      version =
          letter.changes.stream()
              .map(TableChange::target)
              .filter(target -> target.versioning() != null)
              .mapToLong(target -> highest.computeIfAbsent(target, this::highestVersion))
              .max()
              .orElse(0);
      version =
          version < HIGHEST_OFFSET && committed != null
              ? Math.max(0, committed.offset() - 1)
              : version;
    }
    mapper.bind(letter, version);
  }

  private long highestVersion(TargetTable target) {
    if (!store.hasRows(target.table())) {
      return 0;
    }
    BigInteger highest =
        store.versions().highestVersion(target.table(), target.versionColumn().index());
    if (highest == null || highest.bitLength() >= Long.SIZE) {
      throw new MisconfigurationException(
          "the versions in "
              + target.table().name()
              + " do not come from Kafka; give this connector the first one's "
              + SinkOptions.VERSION_FIELD);
    }
    return Math.max(0, highest.longValue() - ReplacingStamper.baseOf(options.generation()));
  }
}
