package io.tenon.connect.jdbc.dialect.postgres.catalog;

import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.table.Column;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.text.Names;
import io.tenon.connect.core.value.Temporals;
import io.tenon.connect.jdbc.dialect.Queries;
import io.tenon.connect.jdbc.dialect.postgres.session.SessionSettings;
import io.tenon.connect.jdbc.dialect.postgres.type.PostgresType;
import io.tenon.connect.jdbc.dialect.postgres.type.TypeCatalog;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes tables from the system catalogs. */
public final class PostgresCatalog {
  private static final String RELATIONS =
      """
      SELECT n.nspname, c.relname, c.oid, format('%I.%I', n.nspname, c.relname)
      FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      """;

  private static final String FIND =
      RELATIONS
          + """
          WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND lower(c.relname::text) = lower(?::text COLLATE "C")
            AND coalesce(lower(n.nspname::text) = lower(?::text COLLATE "C"), pg_table_is_visible(c.oid))
          """;

  // Any change to a pg_attribute row gives it a new xmin. Foreign keys appear as triggers.
  private static final String VERSION =
      """
      SELECT md5(concat_ws('/', c.oid, c.relrowsecurity, c.relhasrules, c.relchecks,
        EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid),
        (SELECT string_agg(xmin::text, ',' ORDER BY attnum) FROM pg_attribute
          WHERE attrelid = c.oid AND attnum > 0),
        (SELECT string_agg(concat(indexrelid, indisvalid), ',' ORDER BY indexrelid) FROM pg_index
          WHERE indrelid = c.oid),
        (SELECT string_agg(concat(oid, tgenabled), ',' ORDER BY oid) FROM pg_trigger
          WHERE tgrelid = c.oid),
        (SELECT string_agg(xmin::text, ',' ORDER BY objsubid) FROM pg_description
          WHERE objoid = c.oid AND classoid = c.tableoid AND objsubid > 0)))
      FROM pg_class c WHERE c.oid = to_regclass(?)
      """;

  private static final String COLUMNS =
      """
      SELECT a.attnum, a.attname, a.atttypid, a.atttypmod, NOT (a.attnotnull OR t.typnotnull),
        a.atthasdef OR a.attidentity <> '' OR t.typdefault IS NOT NULL OR c.relkind = 'v',
        a.attgenerated <> '', a.attidentity = 'a', coalesce(l.collisdeterministic, true),
        coalesce(col_description(a.attrelid, a.attnum), '')
      FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid JOIN pg_type t ON t.oid = a.atttypid
        LEFT JOIN pg_collation l ON l.oid = a.attcollation
      WHERE a.attrelid = ? AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum
      """;

  // The unique and exclusion indexes. An index counts as a key if ON CONFLICT can name it by its
  // columns.
  private static final String INDEXES =
      """
      SELECT indisprimary, (indkey::int2[])[0:indnkeyatts - 1]::int4[],
        indisunique AND indisvalid AND indimmediate AND indexprs IS NULL AND indpred IS NULL
      FROM pg_index WHERE indrelid = ? AND (indisunique OR indisexclusion)
      """;

  // TimescaleDB's chunks do not count as children, because TimescaleDB makes ON CONFLICT search
  // their indexes.
  private static final String BEHAVIOUR =
      """
      WITH c AS (SELECT * FROM pg_class WHERE oid = ?),
        parts AS (SELECT oid FROM c UNION SELECT relid::oid FROM c, pg_partition_tree(c.oid))
      SELECT c.relkind IN ('r', 'p') AND NOT c.relhasrules AND NOT row_security_active(c.oid),
        has_database_privilege(current_database(), 'TEMP'),
        c.relhasrules
          OR EXISTS (SELECT FROM pg_trigger WHERE tgrelid IN (TABLE parts)
            AND NOT tgisinternal AND tgenabled IN ('O', 'A') AND tgtype & 1 = 1)
          OR EXISTS (SELECT FROM pg_index WHERE indrelid IN (TABLE parts) AND indrelid <> c.oid
            AND (indisunique OR indisexclusion)
            AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = indexrelid)),
        ARRAY(SELECT format('%I.%I', n.nspname, r.relname)
          FROM pg_constraint k
            JOIN pg_class r ON r.oid = CASE c.oid WHEN k.conrelid THEN k.confrelid ELSE k.conrelid END
            JOIN pg_namespace n ON n.oid = r.relnamespace
          WHERE k.contype = 'f' AND c.oid IN (k.conrelid, k.confrelid)),
        c.relkind <> 'r' OR c.relrowsecurity OR c.relchecks > 0
          OR EXISTS (SELECT FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
            WHERE a.attrelid = c.oid AND (t.typtype IN ('d', 'e') OR a.attgenerated <> '')),
        c.relkind = 'r' AND EXISTS (SELECT FROM pg_inherits JOIN pg_class r ON r.oid = inhrelid
          WHERE inhparent = c.oid AND r.relname !~ '_[0-9]+_chunk$' AND r.relkind = 'r')
      FROM c
      """;

  private final Connection connection;
  private final TypeCatalog types;

  private record Relation(String schema, String name, long oid, String quoted) {}

  private record Attribute(
      int number, Column column, PostgresType type, boolean alwaysIdentity, String comment) {}

  private record Index(boolean primary, List<Integer> columns, boolean isKey) {}

  private record Behaviour(
      boolean supportsCopy,
      boolean allowsStaging,
      boolean rowsInteract,
      Set<String> related,
      boolean checksRows,
      boolean hasChildren) {}

  public PostgresCatalog(Connection connection, Temporals temporals) {
    this(connection, temporals, RoundingMode.UNNECESSARY);
  }

  public PostgresCatalog(Connection connection, Temporals temporals, RoundingMode rounding) {
    this.connection = connection;
    this.types = new TypeCatalog(connection, temporals, rounding);
  }

  /** Returns a hash that changes whenever the table is altered, or null if the table is gone. */
  public static @Nullable String version(Connection connection, String table) throws SQLException {
    List<String> versions = Queries.query(connection, VERSION, row -> row.getString(1), table);
    return versions.isEmpty() ? null : versions.get(0);
  }

  public @Nullable PostgresTable describe(TableName name) throws SQLException {
    return describe(find(PostgresTableName.of(connection, name)));
  }

  @Nullable PostgresTable describe(long oid) throws SQLException {
    List<Relation> found =
        Queries.query(connection, RELATIONS + "WHERE c.oid = ?", PostgresCatalog::relation, oid);
    return found.isEmpty() ? null : describe(found.get(0));
  }

  private @Nullable PostgresTable describe(@Nullable Relation relation) throws SQLException {
    // Read the version first. If the table is altered during the other queries, the description
    // then has an old version and is found to be stale.
    String version = relation == null ? null : version(connection, relation.quoted);
    if (relation == null || version == null) {
      return null;
    }
    List<Attribute> attributes = Queries.query(connection, COLUMNS, this::attribute, relation.oid);
    List<Integer> numbers = attributes.stream().map(Attribute::number).toList();
    List<Index> indexes =
        Queries.query(connection, INDEXES, row -> index(row, numbers), relation.oid);
    List<Behaviour> found =
        Queries.query(connection, BEHAVIOUR, PostgresCatalog::behaviour, relation.oid);
    if (found.isEmpty()) {
      return null;
    }
    Behaviour behaviour = found.get(0);
    List<Integer> primaryKey =
        indexes.stream().filter(Index::primary).findAny().map(Index::columns).orElse(List.of());
    BitSet fixed = new BitSet();
    IntStream.range(0, attributes.size())
        .filter(i -> attributes.get(i).alwaysIdentity)
        .forEach(fixed::set);
    // An identity column outside the key keeps the first value written for a row. Merging a key's
    // changes would give it the last value instead.
    boolean keepsFirst = !fixed.stream().allMatch(primaryKey::contains);
    Table table =
        new Table(
            relation.quoted,
            version,
            attributes.stream().map(Attribute::column).toList(),
            primaryKey,
            indexes.stream().filter(Index::isKey).map(index -> Set.copyOf(index.columns)).toList(),
            behaviour.rowsInteract || keepsFirst || !indexes.stream().allMatch(Index::isKey),
            behaviour.checksRows
                || attributes.stream()
                    .anyMatch(attribute -> attribute.type.family().isParsedByServer()),
            behaviour.related,
            null);
    return new PostgresTable(
        table,
        attributes.stream().map(Attribute::type).toList(),
        attributes.stream().map(Attribute::comment).toList(),
        fixed,
        behaviour.supportsCopy,
        behaviour.allowsStaging && !SessionSettings.isPooled(connection),
        behaviour.hasChildren,
        true);
  }

  private @Nullable Relation find(PostgresTableName name) throws SQLException {
    List<Relation> matches =
        Queries.query(connection, FIND, PostgresCatalog::relation, name.table(), name.schema());
    List<String> spellings =
        matches.stream()
            .map(match -> name.schema() == null ? match.name : match.schema + "." + match.name)
            .toList();
    int index = Names.indexOf(name.toString(), spellings, MisconfigurationException::new);
    return index < 0 ? null : matches.get(index);
  }

  private static Relation relation(ResultSet row) throws SQLException {
    return new Relation(row.getString(1), row.getString(2), row.getLong(3), row.getString(4));
  }

  private Attribute attribute(ResultSet row) throws SQLException {
    PostgresType type = types.of(row.getString(2), row.getLong(3), row.getInt(4));
    Column column =
        new Column(
            row.getString(2),
            type.values(),
            row.getBoolean(5),
            row.getBoolean(6),
            row.getBoolean(7),
            type.family().hasPlainEquality() && row.getBoolean(9),
            type.family().category());
    return new Attribute(row.getInt(1), column, type, row.getBoolean(8), row.getString(10));
  }

  private static Index index(ResultSet row, List<Integer> numbers) throws SQLException {
    List<Integer> columns =
        Stream.of((Integer[]) row.getArray(2).getArray()).map(numbers::indexOf).toList();
    return new Index(row.getBoolean(1), columns, row.getBoolean(3));
  }

  private static Behaviour behaviour(ResultSet row) throws SQLException {
    Set<String> related = Set.copyOf(List.of((String[]) row.getArray(4).getArray()));
    return new Behaviour(
        row.getBoolean(1),
        row.getBoolean(2),
        row.getBoolean(3),
        related,
        row.getBoolean(5) || !related.isEmpty(),
        row.getBoolean(6));
  }
}
