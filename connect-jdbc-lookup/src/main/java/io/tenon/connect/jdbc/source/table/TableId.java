package io.tenon.connect.jdbc.source.table;

import io.tenon.connect.core.table.TableName;
import java.util.List;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table as the driver lists it, or the custom query, which has no name.
 *
 * @param type the driver's table type in upper case, such as {@code TABLE}
 */
public record TableId(@Nullable String catalog, @Nullable String schema, String name, String type) {
  public static final TableId QUERY = new TableId(null, null, "", "QUERY");

  public boolean isQuery() {
    return equals(QUERY);
  }

  /** Whether this is a real table, with keys, indexes and constraints of its own. */
  public boolean isTable() {
    return type.endsWith("TABLE");
  }

  /** The schema, or the database on a server that has no schemas. */
  public @Nullable String namespace() {
    return schema == null ? catalog : schema;
  }

  public TableName tableName() {
    return new TableName(Stream.of(namespace(), name).filter(Objects::nonNull).toList());
  }

  /** As in {@code public.orders}, with no quotes. */
  public String qualified() {
    return String.join(".", tableName().parts());
  }

  /** The database, the schema and the name, as far as the table has them. */
  public List<String> parts() {
    return Stream.of(catalog, schema, name).filter(Objects::nonNull).toList();
  }

  public boolean matches(Pattern pattern) {
    return pattern.matcher(qualified()).matches()
        || pattern.matcher(String.join(".", parts())).matches();
  }

  /**
   * Whether the name refers to this table. Only as many trailing parts as the name has are
   * compared.
   */
  public boolean hasName(TableName called, BiPredicate<String, String> equality) {
    List<String> own = parts();
    int skipped = own.size() - called.parts().size();
    return skipped >= 0
        && IntStream.range(skipped, own.size())
            .allMatch(i -> equality.test(own.get(i), called.parts().get(i - skipped)));
  }

  @Override
  public String toString() {
    return isQuery() ? "the query" : qualified();
  }
}
