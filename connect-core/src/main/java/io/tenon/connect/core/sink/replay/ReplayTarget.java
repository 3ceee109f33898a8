package io.tenon.connect.core.sink.replay;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.core.sink.mapping.TableChange;
import io.tenon.connect.core.store.FencedException;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.version.ReplayLog;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.common.TopicPartition;

/**
 * Writes dead letters to one kind of store while the first connector may be writing there too. Each
 * kind has its own way to keep a dead letter from overwriting a change that it has not seen.
 */
interface ReplayTarget {
  /**
   * What is left to write of some dead letters.
   *
   * @param changes by dead letter, in the order of writing
   * @param formCycle whether foreign keys make them wait for one another
   */
  record Remainders(Map<MappedRecord, List<TableChange>> changes, boolean formCycle) {
    List<TableChange> all() {
      return changes.values().stream().flatMap(List::stream).toList();
    }

    /** An entry for each table of each dead letter, even if nothing is left to write there. */
    List<ReplayLog.Replayed> entries() {
      return changes.keySet().stream()
          .flatMap(
              letter ->
                  letter.changes.stream()
                      .map(change -> change.target().table())
                      .distinct()
                      .map(letter::entryFor))
          .toList();
    }
  }

  ReplayLog log();

  /** The most dead letters in one write. */
  int batchSize();

  /**
   * Starts a round of these dead letters, and may map them again. Returns the first offset of each
   * partition that their connector is not known to have written, if anything is known.
   *
   * @param contested the partitions of the dead letters that a later record could overtake
   */
  Map<TopicPartition, Long> start(
      String connector, List<MappedRecord> letters, Set<TopicPartition> contested);

  WrittenOffsets progress(Set<TopicPartition> partitions);

  /**
   * Writes what the function makes of the progress in these partitions. Throws {@link
   * FencedException} if the log may have more than the round knows, after another replay's write or
   * a commit whose reply was lost.
   */
  void write(Set<TopicPartition> partitions, Function<WrittenOffsets, Remainders> plan);

  /**
   * The cycles among dead letters that foreign keys have refused, each as indexes into the list.
   */
  default List<List<Integer>> cyclesAmong(List<List<TableChange>> refused) {
    return List.of();
  }

  /** Asks the log about all the tables of these records. */
  static Predicate<ReplayLog.Replayed> lookUp(ReplayLog log, List<MappedRecord> records) {
    Map<String, Table> tables = new HashMap<>();
    Map<String, Set<String>> ids = new HashMap<>();
    for (MappedRecord record : records) {
      for (TableChange change : record.changes) {
        Table table = change.target().table();
        tables.putIfAbsent(table.name(), table);
        ids.computeIfAbsent(table.name(), first -> new HashSet<>()).add(record.id());
      }
    }
    ids.replaceAll((name, asked) -> log.replayed(requireNonNull(tables.get(name)), asked));
    return entry -> ids.getOrDefault(entry.table().name(), Set.of()).contains(entry.id());
  }
}
