package io.tenon.connect.clickhouse.sink;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.clickhouse.connection.ClickHouseSession;
import io.tenon.connect.clickhouse.connection.ClickHouseSyntax;
import io.tenon.connect.clickhouse.table.ClickHouseDefinitions;
import io.tenon.connect.clickhouse.table.ClickHouseTable;
import io.tenon.connect.clickhouse.table.SystemTables;
import io.tenon.connect.clickhouse.table.TableMetadata;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.table.Capacity;
import io.tenon.connect.core.table.ColumnChange;
import io.tenon.connect.core.table.TableChangedException;
import io.tenon.connect.core.text.Names;
import java.math.BigInteger;
import java.util.List;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Alters a column only if the table's columns are still as they were described. Otherwise a task
 * could narrow a column that another has just widened, and the server would cut its values.
 *
 * <p>ClickHouse has no lock and no conditional ALTER, but an ALTER fails as a whole if a column
 * that it drops is gone. So a task adds a marker, which is a column that stores nothing, and then
 * reads the columns. Its ALTER also drops every marker that it has read. Of two tasks that race, at
 * least one has read the other's marker, so the second ALTER fails. A marker that a crash leaves
 * behind goes with the next alteration.
 */
final class ColumnAlterer {
  private static final Logger LOG = LoggerFactory.getLogger(ColumnAlterer.class);
  private static final String MARKER = "_tenon_alter_";
  private static final int FINE_DIGITS = 8;

  private final ClickHouseSession session;
  private final SystemTables system;
  private final ClickHouseTable table;
  private final ClickHouseDefinitions definitions;

  ColumnAlterer(
      ClickHouseSession session, ClickHouseTable table, ClickHouseDefinitions definitions) {
    this.session = session;
    this.system = new SystemTables(session);
    this.table = table;
    this.definitions = definitions;
  }

  /** Does nothing if another task has altered the table first. */
  void alter(ColumnChange change) {
    if (change instanceof ColumnChange.Widen widen
        && widen.to().family() == Capacity.Family.TIMESTAMP) {
      requireStoredTimesFit(change.column(), widen.to().scale());
    }
    String own = MARKER + UUID.randomUUID().toString().replace("-", "");
    session.execute(definitions.alter("ADD COLUMN " + own + " UInt8 ALIAS 0"));
    List<TableMetadata.Field> read = columns();
    List<String> markers =
        read.stream().map(TableMetadata.Field::name).filter(ColumnAlterer::isMarker).toList();
    if (!markers.contains(own) || !real(read).equals(real(table.stored().columns()))) {
      withdraw(own);
      return;
    }
    String clause = requireNonNull(definitions.clause(change));
    LOG.info("{}", definitions.alter(clause));
    try {
      session.execute(
          definitions.alter(
              markers.stream().map(marker -> "DROP COLUMN " + marker + ", ").collect(joining())
                  + clause));
    } catch (MisconfigurationException | BadRecordException e) {
      boolean overtaken = !columns().containsAll(read);
      withdraw(own);
      if (!overtaken) {
        throw new MisconfigurationException(
            "cannot run " + definitions.alter(clause) + ": " + e.getMessage(), e);
      }
    }
  }

  /**
   * A DateTime64 of eight or nine digits spans fewer years than a coarser one. The server would
   * accept the ALTER, and then fail to read or merge any part with a time outside them.
   */
  private void requireStoredTimesFit(int column, int digits) {
    if (digits < FINE_DIGITS) {
      return;
    }
    String name = table.stored().columns().get(column).name();
    String sql =
        "SELECT 1 FROM %s WHERE abs(toFloat64(toDateTime64(%s, 0, 'UTC'))) >= %s LIMIT 1"
            .formatted(
                table.stored().name().sql(),
                ClickHouseSyntax.name(name),
                Long.MAX_VALUE / BigInteger.TEN.pow(digits).longValue());
    if (!session.execute(sql).isEmpty()) {
      throw new MisconfigurationException(
          ("column " + Names.quote(name) + " of " + table.table().name() + " needs " + digits)
              + " digits of a second, but holds a time in a year that such a DateTime64 cannot;"
              + " change those rows, or set auto.evolve=false and time.rounding=down");
    }
  }

  private void withdraw(String marker) {
    session.execute(definitions.alter("DROP COLUMN IF EXISTS " + marker));
  }

  private List<TableMetadata.Field> columns() {
    TableMetadata now = system.find(table.stored().name());
    if (now == null) {
      throw new TableChangedException(table.table());
    }
    return now.columns();
  }

  private static List<TableMetadata.Field> real(List<TableMetadata.Field> columns) {
    return columns.stream().filter(column -> !isMarker(column.name())).toList();
  }

  private static boolean isMarker(String column) {
    return column.matches(MARKER + "\\p{XDigit}{32}");
  }
}
