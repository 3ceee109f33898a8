package io.tenon.connect.core.table;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A database that only adds rows, to one table at a time. An upsert or a delete is a row of a newer
 * {@linkplain Table.Versioning version}.
 *
 * <p>Both ways to append throw {@link io.tenon.connect.core.failure.BadRecordException} only if a
 * row was refused and none was stored, and {@link TableChangedException} if the table is not as it
 * was described.
 */
public non-sealed interface AppendStore extends TableCatalog {
  /** What an earlier try of an intent, whose end is unknown, may have stored. */
  enum Doubt {
    NONE,
    THESE_ROWS,
    /** They were made anew from the same records, so their values may differ. */
    OTHER_ROWS
  }

  /**
   * A table that remembers {@link Tokens} stores nothing twice under one, until its server
   * restarts.
   */
  void append(Insert insert, String token);

  /** Appends under the intent's token, and fails unless that is its stream's newest, and open. */
  void append(Insert insert, Intent intent, Doubt doubt);

  /** Equal for two versions of a table only if the server refuses the same rows in both. */
  String checksOf(Table table);

  /** Null if the stream has none. */
  @Nullable Intent newestIntent(Intent.Stream stream);

  /** Stores an open intent, unless its stream has reached that sequence number. */
  void claim(Intent intent);

  /** Stores that these intents are done. */
  void finish(List<Intent> intents);
}
