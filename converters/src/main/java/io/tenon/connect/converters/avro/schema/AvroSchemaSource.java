package io.tenon.connect.converters.avro.schema;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.converters.data.DataOptions;
import io.tenon.connect.converters.registry.Framing;
import io.tenon.connect.converters.registry.RegisteredSchema;
import io.tenon.connect.converters.registry.RegistryOptions;
import io.tenon.connect.converters.registry.Subjects;
import io.tenon.connect.core.config.OptionException;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.time.Clock;
import java.time.Duration;
import java.util.Map;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema.Type;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The sources of a converter's Avro schemas, which are its options and its registry.
 *
 * @param declared the schema of a message's content, from the option {@code schema}
 * @param subjects null if there is no registry
 * @param fixedId the schema id that frames messages when there is no registry, or -1 for no framing
 */
@SuppressWarnings("BadImport") // Type is Avro's, and Schema.Type is Connect's.
public record AvroSchemaSource(
    AvroOptions options,
    DataOptions data,
    @Nullable Schema declared,
    @Nullable Subjects subjects,
    Framing framing,
    int fixedId,
    int cacheSize,
    Clock clock) {

  public AvroSchemaSource {
    if (subjects == null && options.fixed() == null && declared == null) {
      throw new OptionException(
          RegistryOptions.URL,
          "set it, or with no registry set " + DataOptions.SCHEMA + " or " + AvroOptions.SCHEMA);
    }
  }

  public boolean isFramed() {
    return subjects != null || fixedId >= 0;
  }

  /** The Avro schema that the options give, if they give one. */
  public org.apache.avro.@Nullable Schema configured() {
    if (options.fixed() != null || declared == null) {
      return options.fixed();
    }
    try {
      return ConnectToAvroSchema.of(
          KsqlRecordNames.apply(declared, options.recordName()), true, options);
    } catch (BadRecordException e) {
      throw new OptionException(DataOptions.SCHEMA, String.valueOf(e.getMessage()));
    }
  }

  /**
   * Parses any schema that a registry has accepted, even if it breaks Avro's rules for names or
   * defaults.
   */
  public org.apache.avro.Schema parse(RegisteredSchema schema) {
    if (!schema.type().equals(RegisteredSchema.AVRO)) {
      throw new BadRecordException("the message's schema is " + schema.type() + ", not Avro");
    }
    Map<String, String> texts = requireNonNull(subjects).registry().references(schema);
    org.apache.avro.Schema.Parser parser =
        new org.apache.avro.Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
    try {
      texts.values().forEach(parser::parse);
      return parser.parse(schema.text());
    } catch (RuntimeException e) {
      throw new BadRecordException("the registered schema is not valid Avro: " + e.getMessage());
    }
  }

  public @Nullable Duration ttl() {
    return subjects == null ? null : subjects.ttl();
  }

  public static @Nullable String recordName(org.apache.avro.Schema avro) {
    return avro.getType() == Type.RECORD ? avro.getFullName() : null;
  }
}
