package io.tenon.connect.core.table;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A database, as one task's writer thread uses it. Every method may throw {@link
 * io.tenon.connect.core.failure.OutageException} or {@link
 * io.tenon.connect.core.failure.MisconfigurationException}.
 */
public interface TableStore extends AutoCloseable {
  /** The table as it is now, or null if there is none. */
  @Nullable Table describe(TableName name);

  /** Throws {@link TableChangedException} unless the table is still as it was described. */
  void checkUnchanged(Table table);

  /** Creates the table, unless another task just has. */
  void create(TableName name, List<NewColumn> columns, List<String> key);

  /** Adds the columns, except those that another task just has. */
  void addColumns(Table table, List<NewColumn> columns);

  /**
   * Takes the steps in order, all or none, and returns when they are durable. Throws {@link
   * io.tenon.connect.core.failure.BadRecordException} if the database refuses any row, and {@link
   * TableChangedException} if a table is not as it was described. {@link CommitInDoubtException}
   * takes the place of an outage that strikes the commit itself.
   */
  void write(List<Step> steps);

  /** Ends the call in progress with an outage. Unlike the others, any thread may call this. */
  void abort();

  @Override
  void close();
}
