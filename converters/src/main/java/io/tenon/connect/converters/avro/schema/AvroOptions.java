package io.tenon.connect.converters.avro.schema;

import io.tenon.connect.converters.data.FieldMatcher;
import io.tenon.connect.converters.data.NullHandling;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.UnsupportedOptions;
import java.util.Objects;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/**
 * The options of the Avro format itself.
 *
 * @param fixed the schema from {@code avro.schema}
 * @param recordName the Avro name of a row that {@code schema} declares
 */
public record AvroOptions(
    org.apache.avro.@Nullable Schema fixed,
    String recordName,
    boolean metadata,
    boolean enhanced,
    boolean scrubsNames,
    boolean optionalMapKeys,
    boolean flattensUnions,
    NullHandling nulls,
    boolean refusesTrailing,
    boolean strictById,
    boolean strictLatest) {
  public static final String SCHEMA = "avro.schema";
  static final String SCRUB = "scrub.invalid.names";
  public static final String STRICT_ID = "id.compatibility.strict";
  public static final String STRICT_LATEST = "latest.compatibility.strict";
  private static final String RECORD_NAME = "avro.record.name";
  private static final String METADATA = "connect.meta.data";
  private static final String ENHANCED = "enhanced.avro.schema.support";
  private static final String OPTIONAL_KEYS = "allow.optional.map.keys";
  private static final String FLATTEN = "flatten.singleton.unions";
  private static final String KEEP_NULL = "ignore.default.for.nullables";
  private static final String TRAILING = "avro.fail.on.trailing.data";

  private static final UnsupportedOptions UNSUPPORTED =
      new UnsupportedOptions()
          .refuse("generalized.sum.type.support", "use " + ENHANCED, "false")
          .refuse(
              "discard.type.doc.default",
              "register the schema, and write with use.latest.version",
              "false")
          .refuse(
              "specific.avro.reader",
              "a converter gives Connect data, not generated classes",
              "false")
          .refuse(
              "avro.remove.java.properties",
              "register the schema, and write with use.latest.version",
              "false");

  public static void define(OptionGroup group) {
    ConfigDef.Type flag = ConfigDef.Type.BOOLEAN;
    group
        .optional(
            SCHEMA,
            ConfigDef.Type.STRING,
            null,
            OptionGroup.parsedBy(AvroOptions::fixed),
            "An Avro schema as JSON. Messages are written with it, and read as it.")
        .optional(
            RECORD_NAME,
            ConfigDef.Type.STRING,
            "io.confluent.ksql.avro_schemas.KsqlDataSourceSchema",
            OptionGroup.parsedBy(AvroNames::check),
            "The full name of the record that `schema` declares.")
        .optional(
            KEEP_NULL,
            flag,
            true,
            "An explicit null stays null. If false it becomes its field's default.")
        .optional(SCRUB, flag, false, "Respells names that Avro forbids.")
        .optional(
            METADATA,
            flag,
            true,
            "Keeps Connect's names, versions, docs, defaults and parameters in Avro schemas.")
        .optional(
            ENHANCED,
            flag,
            false,
            "Writes enums back as enums, and names a union's branches in full.")
        .optional(
            OPTIONAL_KEYS, flag, false, "Writes a map with optional text keys as an Avro map.")
        .optional(FLATTEN, flag, false, "Reads a union of one type as that type.")
        .optional(TRAILING, flag, true, "Bytes after the value make a bad record.")
        .optional(
            STRICT_ID,
            flag,
            true,
            "A schema chosen by id must be able to read the record's own, by Avro's rules. Values"
                + " are checked either way.")
        .optional(STRICT_LATEST, flag, true, "The same for the latest schema.");
  }

  public static AvroOptions of(AbstractConfig config) {
    UNSUPPORTED.enforce(config.originals());
    return new AvroOptions(
        fixed(Objects.toString(config.getString(SCHEMA), "")),
        config.getString(RECORD_NAME),
        config.getBoolean(METADATA),
        config.getBoolean(ENHANCED),
        config.getBoolean(SCRUB),
        config.getBoolean(OPTIONAL_KEYS),
        config.getBoolean(FLATTEN),
        config.getBoolean(KEEP_NULL) ? NullHandling.KEEP : NullHandling.REPLACE,
        config.getBoolean(TRAILING),
        config.getBoolean(STRICT_ID),
        config.getBoolean(STRICT_LATEST));
  }

  /** Returns a field's name as it is spelled in the Avro schema. */
  public String normalizeName(String name) {
    return scrubsNames ? FieldMatcher.scrub(name) : name;
  }

  private static org.apache.avro.@Nullable Schema fixed(String text) {
    try {
      return text.isEmpty() ? null : new org.apache.avro.Schema.Parser().parse(text);
    } catch (RuntimeException e) {
      throw new IllegalArgumentException("it is not an Avro schema: " + e.getMessage(), e);
    }
  }
}
