package io.tenon.connect.core.store;

import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableChangedException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * A database that only adds rows, to one table at a time. An upsert or a delete is a row of a newer
 * {@linkplain Table.Versioning version}.
 *
 * <p>{@link #append} and {@link FencedInsert#send} throw {@link
 * io.tenon.connect.core.failure.BadRecordException} only if a row was refused and none was stored,
 * and {@link TableChangedException} if the table is not as it was described.
 */
public non-sealed interface AppendStore extends TableCatalog {
  /** Appends at least once. A retry has the same token, by which the table may recognise it. */
  void append(Insert insert, String token);

  /**
   * Whether one insert into the table may hold several streams. After a crash each of those streams
   * may go to another task, which has to settle its own part of the insert.
   */
  boolean sharesInserts(Table table);

  /** The newest intent of each stream of these partitions, and perhaps of further streams. */
  List<InsertIntent> newestIntents(Set<TopicPartition> partitions);

  /** One attempt for each of these inserts, none of whose rows has been sent before. */
  List<FencedInsert> prepare(List<StreamInsert> inserts);

  /**
   * An attempt that sends no rows. It fences the insert that these open intents share, waits until
   * the server no longer runs that insert, and looks for evidence of its outcome.
   */
  FencedInsert prepareTakeover(Table table, List<InsertIntent> open);

  /**
   * An attempt that stores whichever rows the table lacks, of an insert that is still in doubt
   * after its takeover, or else finds the insert to be {@linkplain #isUnsent unsent}. If the store
   * can do neither, the attempt or this method throws a {@link
   * io.tenon.connect.core.failure.MisconfigurationException} that says what a person should check.
   */
  FencedInsert prepareCompletion(StreamInsert rows, List<InsertIntent> takenOver);

  /** Equal for open intents that were last sent in the same insert. */
  String insertOf(InsertIntent open);

  /** Whether it is known that no row of this open intent is stored, and that none will be. */
  boolean isUnsent(InsertIntent open);

  /** The terms that tell other tasks that an intent is unsent, if only this store knows so. */
  Optional<String> withdrawalOf(InsertIntent open);

  /** Stores each claim whose stream still has the claim's predecessor as its newest intent. */
  void claim(List<InsertIntent.Claim> claims);

  /** Stores the cursors, after the rows that moved them. */
  void storeCursors(VersionUpdate.Cursors cursors);

  /** Stores that these intents are done. */
  void finish(List<InsertIntent> intents);
}
