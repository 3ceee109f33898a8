package io.tenon.connect.jdbc.source.plan;

import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.config.Spelling;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.source.config.TableSelection;
import io.tenon.connect.jdbc.source.table.TableId;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * The tables that a {@link TableSelection} finds at one moment.
 *
 * @param missing an explanation for each listed name or pattern that finds no table
 */
public record TableDiscovery(List<TableId> tables, List<String> missing) {
  private static final Pattern SYSTEM =
      Pattern.compile("(?i)information_schema|pg_catalog|performance_schema|mysql|sys");

  public static TableDiscovery of(Connection connection, TableSelection selection)
      throws SQLException {
    if (!selection.query().isEmpty()) {
      return new TableDiscovery(List.of(TableId.QUERY), List.of());
    }
    List<TableId> all = list(connection, selection);
    List<TableId> typed =
        all.stream().filter(table -> selection.types().contains(table.type())).toList();
    String home = selection.catalog() == null ? connection.getCatalog() : null;
    Predicate<TableId> atHome =
        table -> home == null || home.equals(table.catalog()) || table.catalog() == null;
    List<String> missing = new ArrayList<>();
    Set<TableId> chosen = new TreeSet<>(Comparator.comparing(TableId::qualified));
    for (TableName name : selection.whitelist()) {
      List<TableId> found = named(name, typed, atHome);
      requireOneSchema(name, found);
      chosen.addAll(found);
      if (found.isEmpty()) {
        missing.add(whyMissing(name, all, atHome));
      }
    }
    List<TableId> ordinary = typed.stream().filter(table -> !selection.isState(table)).toList();
    for (Pattern pattern : selection.included()) {
      List<TableId> found = ordinary.stream().filter(table -> table.matches(pattern)).toList();
      chosen.addAll(found);
      if (found.isEmpty()) {
        missing.add(
            "no schema.table of the kinds in " + TableSelection.TYPES + " matches " + pattern);
      }
    }
    if (selection.whitelist().isEmpty() && selection.included().isEmpty()) {
      ordinary.stream().filter(atHome).forEach(chosen::add);
    }
    selection.blacklist().forEach(name -> named(name, typed, atHome).forEach(chosen::remove));
    selection.excluded().forEach(pattern -> chosen.removeIf(table -> table.matches(pattern)));
    return new TableDiscovery(List.copyOf(chosen), missing);
  }

  /**
   * Lists the candidate tables. On a server that has databases but no schemas, such as MySQL, a
   * name or a pattern may refer to any database, so by default all of them are listed.
   */
  public static List<TableId> list(Connection connection, TableSelection selection)
      throws SQLException {
    DatabaseMetaData server = connection.getMetaData();
    boolean schemas = server.supportsSchemasInTableDefinitions();
    String catalog =
        selection.catalog() == null && (schemas || !selection.qualifies())
            ? connection.getCatalog()
            : selection.catalog();
    String schema =
        selection.schemaPattern() == null && !selection.qualifies()
            ? connection.getSchema()
            : selection.schemaPattern();
    List<TableId> tables =
        Queries.rows(
            server.getTables(catalog, schema, "%", null),
            row -> {
              String own = row.getString("TABLE_CAT");
              return new TableId(
                  own == null ? catalog : own,
                  row.getString("TABLE_SCHEM"),
                  row.getString("TABLE_NAME"),
                  String.valueOf(row.getString("TABLE_TYPE"))
                      .toUpperCase(Locale.ROOT)
                      .replace("BASE ", ""));
            });
    return tables.stream()
        .filter(table -> !SYSTEM.matcher(String.valueOf(table.namespace())).matches())
        .toList();
  }

  /**
   * The tables that have exactly this name, or if there are none, those that have it in another
   * letter case.
   */
  private static List<TableId> named(
      TableName name, List<TableId> tables, Predicate<TableId> atHome) {
    List<TableId> near =
        tables.stream()
            .filter(
                table ->
                    table.hasName(name, String::equalsIgnoreCase)
                        && (name.parts().size() > 1 || atHome.test(table)))
            .toList();
    List<TableId> exact =
        near.stream().filter(table -> table.hasName(name, String::equals)).toList();
    return exact.isEmpty() ? near : exact;
  }

  private static String whyMissing(TableName name, List<TableId> all, Predicate<TableId> atHome) {
    List<TableId> others = named(name, all, atHome);
    return others.isEmpty()
        ? "there is no table "
            + name
            + Spelling.suggestion(
                name.toString(), all.stream().filter(TableId::isTable).map(TableId::name).toList())
        : name + " is a " + others.get(0).type() + "; add that to " + TableSelection.TYPES;
  }

  /** A bare name that several schemas have may not be meant for all of them. */
  private static void requireOneSchema(TableName name, List<TableId> found) {
    if (found.stream().map(TableId::name).distinct().count() < found.size()) {
      throw new OptionException(
          TableSelection.WHITELIST,
          name + " could be any of " + found + "; list each one that is meant, with its schema");
    }
  }
}
