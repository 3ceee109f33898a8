package io.tenon.connect.core.sink.replay;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.cdc.Delivery;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.sink.config.TruncateMode;
import io.tenon.connect.core.sink.config.VersionField;
import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.store.StatementBatch;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.version.RedeliveredOffsets;
import io.tenon.connect.core.version.ReplayLog;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What has happened to the rows of some dead letters since their first positions, as their original
 * topic tells. One pass over the topic serves all of them.
 */
final class TopicHistory {
  private final String topic;
  private final TopicReader reader;
  private final RecordMapper mapper;
  private final DeadLetterIndex deadLetters;
  private final ReplayLog log;
  private final SinkOptions options;

  private final Map<TopicPartition, Long> cursors;

  /** The offset of each partition before which records were deleted without having been read. */
  private final Map<TopicPartition, Long> lostBefore = new HashMap<>();

  private final Map<RowId, RowHistory> rows = new HashMap<>();

  private final Map<TopicPartition, RedeliveredOffsets> copies = new HashMap<>();

  /** The last truncate in each partition. */
  private final Map<Integer, Place> truncates = new HashMap<>();

  /** For the Kafka keys of the dead letters, the last written record that is bad by now. */
  private final Map<Optional<ByteBuffer>, @Nullable MappedRecord> unreadable = new HashMap<>();

  /** The IDs of the dead letters that have not been met at their first positions. */
  private final Set<String> unmet = new HashSet<>();

  /** A row by its key in the table, or an inserted row by its record's key in Kafka. */
  private record RowId(String table, Object key) {
    static RowId of(MappedRecord record, TableChange change) {
      return new RowId(
          change.target().table().name(), requireNonNullElse(change.key(), record.kafkaKey()));
    }
  }

  /** The dead letters are all of one topic. */
  TopicHistory(List<MappedRecord> letters, ReplayContext context) {
    topic = letters.get(0).bytes.topic();
    reader = context.reader();
    mapper = context.records();
    deadLetters = context.deadLetters();
    log = context.target().log();
    options = context.options();
    long earliest =
        letters.stream().mapToLong(letter -> letter.bytes.timestamp()).min().orElseThrow();
    cursors = reader.offsetsAt(reader.partitions(topic), earliest - Place.MAX_SKEW_MS);
    for (MappedRecord letter : letters) {
      cursors.computeIfPresent(
          letter.partition(), (same, start) -> Math.min(start, letter.bytes.offset()));
      letter.changes.forEach(
          change -> rows.putIfAbsent(RowId.of(letter, change), new RowHistory()));
      unreadable.put(letter.kafkaKey(), null);
      unmet.add(letter.id());
    }
  }

  /** Whether any later record could have changed or removed the row that this change writes. */
  static boolean canBeOvertaken(MappedRecord letter, TableChange change, SinkOptions options) {
    if (change.key() != null) {
      return options.keyMode() != SinkOptions.KeyMode.KAFKA;
    } else if (change.record().keyless() != null && change.target().hasNoKey()) {
      // Such a table's changes add and remove equal rows, so only a truncate overtakes one.
      return options.truncates() != TruncateMode.SKIPPED;
    } else if (change.record().isChangeEvent()) {
      return appliesDeleteEvents(options) || options.truncates() == TruncateMode.APPLIED;
    }
    Table table = change.target().table();
    boolean hasKey =
        options.store().deletesByAppending()
            ? table.versioning() != null
            : !table.primaryKey().isEmpty() || !options.keyFields().isEmpty();
    return hasKey
        && letter.bytes.key() != null
        && options.policy().of(false, true).deletes().areApplied();
  }

  Set<TopicPartition> partitions() {
    return cursors.keySet();
  }

  /**
   * Reads all that may have been written, and returns false if the time was up first. The index of
   * dead letters must have caught up after the progress was read.
   */
  boolean catchUp(WrittenOffsets progress, BooleanSupplier hasTime) {
    reader
        .beginnings(partitions())
        .forEach(
            (partition, beginning) -> {
              if (beginning > requireNonNull(cursors.get(partition))) {
                lostBefore.put(partition, beginning);
                cursors.put(partition, beginning);
              }
            });
    for (Map.Entry<TopicPartition, Long> end : reader.ends(partitions()).entrySet()) {
      TopicPartition partition = end.getKey();
      long limit = Math.min(end.getValue(), progress.limit(partition));
      long next = requireNonNull(cursors.get(partition));
      while (next < limit) {
        TopicReader.Chunk chunk = reader.read(partition, next, limit);
        take(partition, mapper.map(chunk.records()), progress);
        next = chunk.next();
        cursors.put(partition, next);
        if (next < limit && !hasTime.getAsBoolean()) {
          return false;
        }
      }
    }
    return true;
  }

  /** Notes a dead letter that has just been replayed. */
  void replayed(MappedRecord letter) {
    letter.changes.forEach(change -> add(letter, change, true));
  }

  RowHistory.Remainder remainderOf(MappedRecord letter, TableChange change) {
    Place place = letter.place();
    if (truncates.values().stream().anyMatch(truncate -> truncate.isAfter(place))) {
      return RowHistory.Remainder.NOTHING;
    }
    String field = options.versionField();
    boolean ordersByField =
        !field.isEmpty() && !VersionField.isLogPosition(field) && !VersionField.isLogTime(field);
    RowHistory.Remainder rest =
        requireNonNull(rows.get(RowId.of(letter, change)))
            .remainderOf(place, change, ordersByField);
    String gap = rest.changes().isEmpty() ? null : gapAfter(letter);
    return gap == null ? rest : new RowHistory.Remainder(rest.changes(), gap, false);
  }

  /** Why a later change of the dead letter's row may have gone unseen, or null if none can have. */
  private @Nullable String gapAfter(MappedRecord letter) {
    long offset = letter.bytes.offset();
    long lost = lostBefore.getOrDefault(letter.partition(), 0L);
    MappedRecord bad = unreadable.get(letter.kafkaKey());
    String problem = null;
    if (!cursors.containsKey(letter.partition())) {
      problem = letter.partition() + " no longer exists";
    } else if (lost > offset + 1) {
      problem = "retention has deleted the records that followed it, up to offset " + lost;
    } else if (lost <= offset && unmet.contains(letter.id())) {
      problem =
          topic
              + " does not have it at that offset, as after compaction, in a topic that was created"
              + " anew, or for an edited copy";
    } else if (bad != null && bad.place().isAfter(letter.place())) {
      problem =
          "this connector cannot read a later record of its key ("
              + requireNonNull(bad.failure).getMessage()
              + ")";
    }
    return problem == null ? null : problem + ", so it may overwrite a later change";
  }

  private void take(TopicPartition partition, List<MappedRecord> records, WrittenOffsets progress) {
    List<MappedRecord> rejected = new ArrayList<>();
    for (MappedRecord record : records) {
      long offset = record.bytes.offset();
      boolean isDead = deadLetters.contains(partition, offset);
      if (isDead) {
        unmet.remove(record.id());
      }
      if (isSkippedCopy(partition, record) && !isDead) {
        continue;
      }
      if (record.truncates && options.truncates() != TruncateMode.SKIPPED) {
        truncates.put(partition.partition(), record.place());
      } else if (isDead && record.results.size() <= 1) {
        rejected.add(record);
      } else {
        // Of a dead letter with several results, the good ones were written.
        boolean certain = progress.covers(partition, offset);
        record.changes.forEach(change -> add(record, change, certain));
        if (record.failure != null
            && certain
            && !isDead
            && unreadable.containsKey(record.kafkaKey())) {
          unreadable.put(record.kafkaKey(), record);
        }
      }
    }
    rejected.removeIf(
        record ->
            record.changes.stream()
                .noneMatch(change -> rows.containsKey(RowId.of(record, change))));
    Predicate<ReplayLog.Replayed> isReplayed = ReplayTarget.lookUp(log, rejected);
    for (MappedRecord record : rejected) {
      if (isReplayed.test(record.entryFor(record.changes.get(0).target().table()))) {
        replayed(record);
      }
    }
  }

  /**
   * The sink writes no event twice to a table that has foreign keys, so a copy is no later change.
   */
  private boolean isSkippedCopy(TopicPartition partition, MappedRecord record) {
    if (record.changes.stream()
        .allMatch(change -> change.target().table().relatedTables().isEmpty())) {
      return false;
    }
    RedeliveredOffsets known = copies.computeIfAbsent(partition, first -> new RedeliveredOffsets());
    Delivery delivery = record.changes.get(0).record().delivery();
    long offset = record.bytes.offset();
    return delivery == null
        ? record.bytes.value() == null && known.coversTombstoneAt(offset)
        : known.next(delivery, offset);
  }

  private void add(MappedRecord record, TableChange change, boolean certain) {
    String table = change.target().table().name();
    RowHistory byKey = change.key() == null ? null : rows.get(new RowId(table, change.key()));
    if (byKey != null) {
      byKey.add(record.place(), change, certain);
    }
    if (change.kind() == StatementBatch.Kind.DELETE && record.bytes.key() != null) {
      RowHistory inserted = rows.get(new RowId(table, record.kafkaKey()));
      if (inserted != null) {
        inserted.add(record.place(), change, certain);
      }
    }
  }

  private static boolean appliesDeleteEvents(SinkOptions options) {
    return options.policy().of(true, true).deletes().areApplied();
  }
}
