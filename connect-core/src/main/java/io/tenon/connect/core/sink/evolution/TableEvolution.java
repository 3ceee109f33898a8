package io.tenon.connect.core.sink.evolution;

import com.github.benmanes.caffeine.cache.Cache;
import io.tenon.connect.core.concurrent.Caches;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.sink.buffer.BufferedRecord;
import io.tenon.connect.core.sink.buffer.PackedValues;
import io.tenon.connect.core.sink.buffer.RecordSchema;
import io.tenon.connect.core.sink.config.SinkOptions;
import io.tenon.connect.core.store.TableCatalog;
import io.tenon.connect.core.table.ColumnChange;
import io.tenon.connect.core.table.ColumnDefinitions;
import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableChangedException;
import io.tenon.connect.core.text.Names;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Alters one description of a table for the records that are written to it, or says how to. After
 * an alteration it throws {@link TableChangedException}, so that the table is described again.
 *
 * <p>Every change makes a column hold more, or moves its name forward. So tasks need no agreement
 * on which schema is the newest, and records of an old schema never undo a change. For use by the
 * writer thread.
 */
public final class TableEvolution {
  private static final int MAX_PLANS = 1024;
  private static final Plan NOTHING = new Plan(List.of(), List.of(), List.of());

  private final Table table;
  private final List<Integer> key;
  private final BitSet stamped;
  private final SinkOptions options;
  private final boolean hasRenames;
  private final ToIntFunction<String> partitionCounts;
  private final AddedColumns added;
  private final Cache<Form, Plan> plans = Caches.bounded(MAX_PLANS);
  private final Recent lastRow = new Recent();
  private final Recent lastDelete = new Recent();
  private @Nullable OldRowWatch oldRows;

  /** All that a plan depends on. */
  private record Form(
      RecordSchema key,
      @Nullable RecordSchema row,
      String consumedTopic,
      String topic,
      boolean isChangeEvent,
      boolean deletes,
      boolean ofFilteredRow) {
    boolean isOf(BufferedRecord record) {
      return key.equals(record.key)
          && Objects.equals(row, record.row)
          && isChangeEvent == record.isChangeEvent()
          && ofFilteredRow == record.ofFilteredRow()
          && topic.equals(record.route.topic())
          && consumedTopic.equals(record.route.source().topic());
    }
  }

  /**
   * What is left to check in each record of a form.
   *
   * @param watched the overflows to look for before a record is assembled
   * @param dropped the required columns that the form has no field for
   */
  private record Plan(
      List<Overflow> watched, List<Overflow> overflows, List<ColumnChange> dropped) {}

  private static final class Recent {
    @Nullable Form form;
    Plan plan = NOTHING;
  }

  /** The stamped columns are those that the sink fills itself. */
  public TableEvolution(
      Table table,
      List<Integer> key,
      BitSet stamped,
      SinkOptions options,
      ToIntFunction<String> partitionCounts) {
    this.table = table;
    this.key = key;
    this.stamped = stamped;
    this.options = options;
    added = new AddedColumns(table, key, options, partitionCounts);
    this.partitionCounts = partitionCounts;
    hasRenames = !options.renames().of(table.name()).isEmpty();
  }

  /** Must be called before the record is assembled. */
  public void prepare(BufferedRecord record, TableCatalog store) {
    List<Overflow> watched = planOf(record, store).watched;
    Overflow shown = watched.isEmpty() ? null : firstShown(watched, record);
    if (shown != null) {
      throw makeRoom(shown, record, store);
    }
  }

  /**
   * Returns the exception to throw for a record that could not be assembled. That is the given one,
   * unless altering a column would cure it.
   */
  public RuntimeException cure(
      BadRecordException refusal, BufferedRecord record, TableCatalog store) {
    oldRows(store).followRefused(record);
    Overflow shown = firstShown(planOf(record, store).overflows, record);
    if (shown == null) {
      return refusal;
    } else if (options.autoEvolve()) {
      return makeRoom(shown, record, store);
    }
    String statement = store.definitions(table).statement(shown.change());
    return statement == null
        ? refusal
        : new BadRecordException(refusal.getMessage() + advice(statement));
  }

  /** The end of a message about a record that the statement would make room for. */
  private static String advice(String statement) {
    return "; to make room, set " + SinkOptions.AUTO_EVOLVE + "=true or run " + statement;
  }

  /** Adds the columns that an assembled record lacks, and relaxes those that it no longer has. */
  public void complete(
      BufferedRecord record, @Nullable Object[] row, List<NewColumn> missing, TableCatalog store) {
    if (!missing.isEmpty()) {
      added.add(record, missing, store);
      throw new TableChangedException(table);
    }
    watchOldRows(record, row, store);
    added.noteOldRow();
    List<ColumnChange> dropped = lastRow.plan.dropped;
    if (!dropped.isEmpty()) {
      throw alter(dropped.get(0), store);
    }
  }

  /** Looks at what an assembled record tells about rows that are older than a column. */
  public void watchOldRows(BufferedRecord record, @Nullable Object[] row, TableCatalog store) {
    oldRows(store).follow(record, row);
  }

  private OldRowWatch oldRows(TableCatalog store) {
    if (oldRows == null) {
      oldRows = new OldRowWatch(table, key, options, store, partitionCounts);
    }
    return oldRows;
  }

  private Plan planOf(BufferedRecord record, TableCatalog store) {
    Recent last = record.deletes ? lastDelete : lastRow;
    if (last.form == null || !last.form.isOf(record)) {
      Form form =
          new Form(
              record.key,
              record.row,
              record.route.source().topic(),
              record.route.topic(),
              record.isChangeEvent(),
              record.deletes,
              record.ofFilteredRow());
      last.plan = isUntyped(record) ? NOTHING : plans.get(form, same -> plan(record, store));
      last.form = form;
    }
    return last.plan;
  }

  /** Plain records with no schema come in many forms, and say nothing about their columns. */
  private boolean isUntyped(BufferedRecord record) {
    RecordSchema fields = record.row == null ? record.key : record.row;
    return !hasRenames
        && !SourceDefaults.isSourceRow(record, options)
        && (fields.schemas.isEmpty() || fields.schemas.get(0) == null);
  }

  private Plan plan(BufferedRecord record, TableCatalog store) {
    SchemaMatch match = new SchemaMatch(table, key, stamped, options, record);
    ColumnDefinitions definitions = store.definitions(table);
    try {
      match.requireNoDoubtfulRename(record, definitions);
      match.renamed().forEach(field -> rename(field, definitions, record, store));
    } catch (MisconfigurationException | TableInDoubtException e) {
      store.checkUnchanged(table);
      throw e;
    }
    List<Overflow> overflows = match.overflows(definitions);
    return options.autoEvolve()
        ? new Plan(
            overflows.stream().filter(Overflow::silent).toList(),
            overflows,
            match.requiredButDropped(definitions))
        : new Plan(List.of(), overflows, List.of());
  }

  /** A column that the database cannot rename keeps its name, and still takes the field. */
  private void rename(
      MatchedField field,
      ColumnDefinitions definitions,
      BufferedRecord record,
      TableCatalog store) {
    ColumnChange change = new ColumnChange.Rename(field.column(), field.name());
    String statement = definitions.statement(change);
    if (statement != null) {
      throw options.autoEvolve()
          ? alter(change, store)
          : new MisconfigurationException(
              (record.position() + ": the source has renamed a column to ")
                  + (Names.quote(field.name()) + advice(statement)));
    }
  }

  private RuntimeException makeRoom(Overflow overflow, BufferedRecord record, TableCatalog store) {
    if (store.definitions(table).statement(overflow.change()) != null) {
      return alter(overflow.change(), store);
    }
    store.checkUnchanged(table);
    return new MisconfigurationException(
        (record.position() + ": field " + Names.quote(overflow.field().name()))
            + (" has outgrown its column in " + table.name())
            + ", which cannot be widened in place; copy the rows to a table with a wider column,"
            + " and give that table this one's name");
  }

  private TableChangedException alter(ColumnChange change, TableCatalog store) {
    store.alter(table, change);
    return new TableChangedException(table);
  }

  private static @Nullable Overflow firstShown(List<Overflow> overflows, BufferedRecord record) {
    PackedValues.Reader values = record.values();
    Object value = null;
    int read = 0;
    for (Overflow overflow : overflows) {
      while (read <= overflow.field().index()) {
        value = values.next();
        read++;
      }
      if (overflow.shownBy().test(value)) {
        return overflow;
      }
    }
    return null;
  }
}
