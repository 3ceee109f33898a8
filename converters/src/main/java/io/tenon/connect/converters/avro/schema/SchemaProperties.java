package io.tenon.connect.converters.avro.schema;

import io.tenon.connect.converters.data.Unions;
import java.util.List;
import org.apache.avro.Schema.Type;

/**
 * The property and parameter names under which Confluent's converter preserves the parts of a
 * Connect schema that Avro lacks, and the reverse.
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

  /**
   * Names with this prefix are copied unchanged between Avro's properties and Connect's parameters.
   */
  static final String SHARED_PREFIX = "avro";

  /** The precision of a decimal whose Connect schema states none. */
  static final int DEFAULT_PRECISION = 64;

  private SchemaProperties() {}

  /**
   * Returns whether an array of this type represents a map. Avro's own maps allow only text keys.
   */
  public static boolean isEntry(org.apache.avro.Schema element) {
    return element.getType() == Type.RECORD
        && (element.getFullName().equals(NAMESPACE + "." + ENTRY)
            || ENTRY.equals(element.getProp(INTERNAL_TYPE)))
        && element.getFields().stream()
            .map(org.apache.avro.Schema.Field::name)
            .toList()
            .equals(List.of(KEY, VALUE));
  }

  /** Returns a union's non-null branches, in the same order as the fields of the union's Struct. */
  public static List<org.apache.avro.Schema> nonNullBranches(org.apache.avro.Schema union) {
    return union.getTypes().stream().filter(branch -> branch.getType() != Type.NULL).toList();
  }
}
