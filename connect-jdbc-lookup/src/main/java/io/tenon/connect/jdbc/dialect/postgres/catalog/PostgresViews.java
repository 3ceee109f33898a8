package io.tenon.connect.jdbc.dialect.postgres.catalog;

import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Gives an updatable view the keys of the table under it, so that a sink can upsert and delete
 * through the view. A view has no index of its own.
 */
public final class PostgresViews {
  /** The deepest chain of views that is followed. */
  private static final int MAX_DEPTH = 16;

  // 12 stands for INSERT and UPDATE. The trigger's bits are INSTEAD OF and INSERT. A rule that
  // replaces an insert counts as such a trigger.
  private static final String UPDATABLE =
      """
      SELECT r.ev_action::text,
        EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgtype & 68 = 68)
          OR EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid AND ev_type = '3' AND is_instead)
      FROM pg_class c JOIN pg_rewrite r ON r.ev_class = c.oid AND r.ev_type = '1'
      WHERE c.oid = to_regclass(?) AND c.relkind = 'v'
        AND pg_relation_is_updatable(c.oid, true) & 12 = 12
      """;

  private static final String ORIGIN =
      "SELECT attname FROM pg_attribute WHERE attrelid = ?::oid AND attnum = ?";

  /**
   * Matches the tokens that matter in a stored query tree: an escaped character, a brace, and the
   * origin of a column. No catalog holds that origin in any other form.
   */
  private static final Pattern TOKEN =
      Pattern.compile("\\\\.|[{}]|:resorigtbl (\\d+) :resorigcol (\\d+) :resjunk false");

  /** The view's own columns are nodes of the outermost query's node. */
  private static final int DEPTH_OF_COLUMNS = 2;

  private final Connection connection;
  private final PostgresCatalog catalog;

  private record Definition(String tree, boolean hasTrigger) {}

  /** Where a column of a view comes from. The table is 0 for an expression. */
  private record Origin(long table, int column) {}

  public PostgresViews(Connection connection, PostgresCatalog catalog) {
    this.connection = connection;
    this.catalog = catalog;
  }

  /** Returns anything but an updatable view unchanged. */
  public PostgresTable withKeys(PostgresTable relation) throws SQLException {
    return withKeys(relation, 0);
  }

  private PostgresTable withKeys(PostgresTable view, int depth) throws SQLException {
    if (view.supportsCopy() || depth == MAX_DEPTH) {
      return view;
    }
    List<Definition> found =
        Queries.query(
            connection,
            UPDATABLE,
            row -> new Definition(row.getString(1), row.getBoolean(2)),
            view.table().name());
    List<Origin> origins = found.isEmpty() ? List.of() : origins(found.get(0).tree);
    if (origins.size() != view.types().size()) {
      return view;
    }
    boolean hasTrigger = found.get(0).hasTrigger;
    PostgresTable keyed = view;
    for (long oid : origins.stream().map(Origin::table).distinct().toList()) {
      PostgresTable base = oid == 0 ? null : catalog.describe(oid);
      if (base != null) {
        base = withKeys(base, depth + 1);
        keyed = inherit(keyed, base, namesIn(oid, origins), hasTrigger);
      }
    }
    return keyed;
  }

  private static List<Origin> origins(String tree) {
    List<Origin> origins = new ArrayList<>();
    int depth = 0;
    for (Matcher token = TOKEN.matcher(tree); token.find(); ) {
      char first = tree.charAt(token.start());
      if (first == '{' || first == '}') {
        depth += first == '{' ? 1 : -1;
      } else if (first == ':' && depth == DEPTH_OF_COLUMNS) {
        origins.add(new Origin(Long.parseLong(token.group(1)), Integer.parseInt(token.group(2))));
      }
    }
    return origins;
  }

  /** Returns the name that each column of the view has in the table, or an empty text. */
  private List<String> namesIn(long table, List<Origin> origins) throws SQLException {
    List<String> names = new ArrayList<>();
    for (Origin origin : origins) {
      List<String> name =
          origin.table == table
              ? Queries.query(connection, ORIGIN, row -> row.getString(1), table, origin.column)
              : List.of();
      names.add(name.isEmpty() ? "" : name.get(0));
    }
    return names;
  }

  /**
   * A view with a trigger may join several tables, and only the user knows which of their keys is
   * the view's. So it gets no primary key, and {@code pk.fields} chooses among its unique keys.
   */
  private static PostgresTable inherit(
      PostgresTable view, PostgresTable base, List<String> names, boolean hasTrigger) {
    Table own = view.table();
    List<String> baseNames = base.table().columnNames();
    Function<Collection<Integer>, List<Integer>> inView =
        key -> key.stream().map(column -> names.indexOf(baseNames.get(column))).toList();
    List<Integer> primaryKey = inView.apply(base.table().primaryKey());
    List<Set<Integer>> keys = new ArrayList<>(own.uniqueKeys());
    base.table().uniqueKeys().stream()
        .map(inView)
        .filter(key -> !key.contains(-1))
        .forEach(key -> keys.add(Set.copyOf(key)));
    List<Column> columns = new ArrayList<>(own.columns());
    BitSet identity = new BitSet();
    for (int i = 0; i < names.size() && !hasTrigger; i++) {
      int origin = baseNames.indexOf(names.get(i));
      if (origin < 0 || base.table().columns().get(origin).computed()) {
        columns.set(i, computed(columns.get(i)));
      } else {
        identity.set(i, base.identityColumns().get(origin));
      }
    }
    // A unique key that the view hides can still make one row's write depend on another's.
    boolean hidesKey = keys.size() < base.table().uniqueKeys().size();
    return new PostgresTable(
        new Table(
            own.name(),
            own.version(),
            List.copyOf(columns),
            hasTrigger || primaryKey.contains(-1) ? List.of() : primaryKey,
            List.copyOf(keys),
            own.rowsInteract() || base.table().rowsInteract() || hidesKey,
            true,
            own.relatedTables(),
            null),
        view.types(),
        view.comments(),
        identity,
        false,
        view.allowsStaging(),
        base.hasChildren(),
        base.supportsOnConflict() && !hasTrigger);
  }

  private static Column computed(Column column) {
    return new Column(
        column.name(), column.type(), true, true, true, column.plainEquality(), column.category());
  }
}
