package io.tenon.connect.jdbc.dialect.postgres.catalog;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.core.table.NewColumn;
import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.WireValues;
import io.tenon.connect.jdbc.dialect.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a column for a field whose source had one of PostgreSQL's special types. Debezium names
 * some of them in the field's schema, and the others under {@code column.propagate.source.type}.
 */
final class SourceTypes {
  private static final String SOURCE_TYPE = "__debezium.source.column.type";

  /**
   * The types that Debezium sends in their text form. No other database that it captures has a type
   * of one of these names whose values are text or bytes.
   */
  private static final Pattern SENT_AS_TEXT =
      Pattern.compile(
          "inet|cidr|macaddr8?|(int[48]|num|ts|tstz|date)(multi)?range|tsvector|tsquery|jsonpath"
              + "|pg_lsn|box|circle|line|lseg|path|polygon|citext|hstore|ltree");

  // A type that a user has defined under the same name does not count.
  private static final String FIND =
      """
      SELECT format_type(t.oid, NULL) FROM pg_type t
      WHERE t.typname = ? AND (t.typnamespace = 'pg_catalog'::regnamespace OR EXISTS (
        SELECT FROM pg_depend WHERE classid = t.tableoid AND objid = t.oid AND deptype = 'e'))
      ORDER BY pg_type_is_visible(t.oid) DESC LIMIT 1
      """;

  private SourceTypes() {}

  /**
   * Returns null if the field needs no special type, or if the database lacks the extension that
   * defines it. The portable type for the field holds its values whole too.
   */
  static @Nullable String typeFor(Connection connection, NewColumn column) throws SQLException {
    Schema field = column.schema();
    if (field == null) {
      return null;
    }
    boolean array = ConnectType.of(field) == ConnectType.ARRAY;
    String stated = requireNonNullElse(WireValues.parameter(field, SOURCE_TYPE), "");
    String source = stated.toLowerCase(Locale.ROOT).replaceFirst(array ? "^_" : "^", "");
    for (String name : candidates(array ? field.valueSchema() : field, source)) {
      List<String> found = Queries.query(connection, FIND, row -> row.getString(1), name);
      if (!found.isEmpty()) {
        return found.get(0) + (array ? "[]" : "");
      }
    }
    return null;
  }

  /** Returns the names of the suitable types, the best one first. */
  private static List<String> candidates(Schema schema, String source) {
    return switch (ConnectType.of(schema)) {
      // MySQL has a POLYGON too, which may have holes and an SRID.
      case GEOMETRY -> List.of(source.matches("box|lseg|path") ? source : "geometry");
      case GEOGRAPHY -> List.of("geography");
      // MySQL's POINT has the same schema as PostgreSQL's, and may have an SRID.
      case POINT -> List.of("geometry", "point");
      case CIRCLE -> List.of("circle");
      case LINE -> List.of("line");
      case FLOAT_VECTOR, DOUBLE_VECTOR -> List.of(source.equals("halfvec") ? source : "vector");
      case SPARSE_VECTOR -> List.of("sparsevec");
      case BITS -> List.of("varbit");
      case LTREE -> List.of("ltree");
      case XML -> List.of("xml");
      case TSVECTOR -> List.of("tsvector");
      case STRING, BYTES -> SENT_AS_TEXT.matcher(source).matches() ? List.of(source) : List.of();
      case JSON, MAP -> source.equals("hstore") ? List.of(source) : List.of();
      default -> List.of();
    };
  }
}
