package io.tenon.connect.converters.avro.schema;

import io.tenon.connect.converters.data.Unions;
import java.util.List;
import org.apache.avro.Schema.Type;

/**
 * The names under which Confluent's converter keeps what one schema language lacks in the other.
 */
@SuppressWarnings("BadImport")
public // Type is Avro's, and Schema.Type is Connect's.
final class SchemaProperties {
  static final String NAMESPACE = "io.confluent.connect.avro";
  public static final String UNNAMED = NAMESPACE + ".ConnectDefault";
  static final String ENTRY = "MapEntry";
  static final String KEY = "key";
  static final String VALUE = "value";

  // Properties of an Avro schema.
  static final String NAME = "connect.name";
  static final String DOC = "connect.doc";
  static final String VERSION = "connect.version";
  static final String DEFAULT = "connect.default";
  static final String PARAMETERS = "connect.parameters";
  static final String TYPE = "connect.type";
  static final String INTERNAL_TYPE = "connect.internal.type";
  static final String LOGICAL_TYPE = "logicalType";

  // Parameters of a Connect schema.
  static final String ENUM = Unions.ENUM;
  static final String ENUM_DOC = NAMESPACE + ".enum.doc.";
  static final String ENUM_DEFAULT = NAMESPACE + ".enum.default.";
  static final String RECORD_DOC = NAMESPACE + ".record.doc";
  static final String FIELD_DOC = NAMESPACE + ".field.doc.";
  static final String FIELD_DEFAULT = NAMESPACE + ".field.default";
  static final String FIXED_SIZE = "connect.fixed.size";

  /** Properties and parameters that start with this are the same in both languages. */
  static final String SHARED_PREFIX = "avro";

  /** Of a decimal whose Connect schema has none. */
  static final int DEFAULT_PRECISION = 64;

  private SchemaProperties() {}

  /** Whether an array of this type stands for a map whose keys Avro's own maps cannot have. */
  public static boolean isEntry(org.apache.avro.Schema element) {
    return element.getType() == Type.RECORD
        && (element.getFullName().equals(NAMESPACE + "." + ENTRY)
            || ENTRY.equals(element.getProp(INTERNAL_TYPE)))
        && element.getFields().stream()
            .map(org.apache.avro.Schema.Field::name)
            .toList()
            .equals(List.of(KEY, VALUE));
  }

  /** A union's branches other than null, which are in the order of a union Struct's fields. */
  public static List<org.apache.avro.Schema> nonNullBranches(org.apache.avro.Schema union) {
    return union.getTypes().stream().filter(branch -> branch.getType() != Type.NULL).toList();
  }
}
