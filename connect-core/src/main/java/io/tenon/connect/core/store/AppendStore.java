package io.tenon.connect.core.store;

import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableChangedException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * A database that only appends rows, to one table at a time. An upsert or a delete is a row with a
 * newer {@linkplain Table.Versioning version}.
 *
 * <p>{@link #append} and {@link FencedInsert#send} throw {@link
 * io.tenon.connect.core.failure.BadRecordException} only if a row was refused and none was stored.
 * They throw {@link TableChangedException} if the table is not as it was described.
 */
public non-sealed interface AppendStore extends TableCatalog {
  /** Appends at least once. A retry has the same token, by which the table may recognise it. */
  void append(Insert insert, String token);

  /**
   * Whether one insert into the table may hold several streams. After a crash each of those streams
   * may go to another task, which must be able to resolve its own part of the insert.
   */
  boolean sharesInserts(Table table);

  /** The newest intent of each stream of these partitions, and perhaps of further streams. */
  List<InsertIntent> newestIntents(Set<TopicPartition> partitions);

  /** Prepares a fenced insert for each of these, none of whose rows has been sent before. */
  List<FencedInsert> prepare(List<StreamInsert> inserts);

  /**
   * Prepares a statement that sends no rows. It fences the insert that these open intents share,
   * waits until the server no longer runs that insert, and looks for evidence of its outcome.
   */
  FencedInsert prepareTakeover(Table table, List<InsertIntent> open);

  /**
   * Prepares a statement for an insert that is still in doubt after its takeover. The statement
   * stores the rows that the table lacks, or finds that the insert is {@linkplain #isUnsent
   * unsent}. If the store can do neither, the statement or this method throws a {@link
   * io.tenon.connect.core.failure.MisconfigurationException} that says what a person should check.
   */
  FencedInsert prepareCompletion(StreamInsert rows, List<InsertIntent> takenOver);

  /** An id that is equal for open intents that were last sent in the same insert. */
  String insertOf(InsertIntent open);

  /** Whether it is known that no row of this open intent is stored, and that none will be. */
  boolean isUnsent(InsertIntent open);

  /**
   * The metadata that tells other tasks that an intent is unsent. It is empty unless only this task
   * knows that.
   */
  Optional<String> withdrawalOf(InsertIntent open);

  /**
   * A compare-and-set: stores each claim whose stream still has the claim's predecessor as its
   * newest intent.
   */
  void claim(List<InsertIntent.Claim> claims);

  /**
   * Throws {@link FencedException} if this task replays dead letters into the table, and another
   * replay has taken it. An insert is then fenced whatever its intents are.
   */
  default void checkNotTaken(String table) {}

  StoredRows storedRows();

  /** Deletes each row whose version is not higher than this coerced one. That is idempotent. */
  void truncate(Table table, Object version);

  /** Stores the cursors, after the rows that moved them. */
  void storeCursors(VersionUpdate.Cursors cursors);

  /** Stores that these intents are done. */
  void finish(List<InsertIntent> intents);
}
