package io.tenon.connect.converters.protobuf.schema;

import static java.util.Objects.requireNonNullElse;

import io.tenon.connect.converters.data.DataOptions;
import io.tenon.connect.converters.data.NullHandling;
import io.tenon.connect.core.config.OptionGroup;
import io.tenon.connect.core.config.UnsupportedOptions;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.Temporals;
import java.util.Map;
import org.apache.kafka.common.config.AbstractConfig;
import org.apache.kafka.common.config.ConfigDef;

/**
 * The options of the Protobuf format itself.
 *
 * @param text the option {@code protobuf.schema}, or empty
 * @param messageName the message to write, or empty for the first
 * @param nullables how a schema that is generated declares an optional scalar
 * @param unwraps whether a field of one of Google's wrapper types is read as its value
 * @param millis whether timestamps and times of day are read as Connect's own types
 */
public record ProtobufOptions(
    String text,
    String messageName,
    Nullables nullables,
    boolean unwraps,
    boolean unwrapsRoot,
    boolean enhanced,
    boolean intEnums,
    boolean proto2Presence,
    boolean flattensOneofs,
    boolean numbersOneofs,
    boolean millis,
    NullHandling nulls,
    Temporals temporals,
    Direction direction) {
  public static final String SCHEMA = "protobuf.schema";
  public static final String MESSAGE_NAME = "protobuf.message.name";
  private static final String PRECISION = "protobuf.time.precision";
  private static final String OPTIONAL = "optional.for.nullables";
  private static final String WRAPPER = "wrapper.for.nullables";
  private static final String ROOT_WRAPPER = "wrapper.for.raw.primitives";
  private static final String ENHANCED = "enhanced.protobuf.schema.support";
  private static final String INT_ENUMS = "int.for.enums";
  private static final String PROTO2 = "optional.for.proto2";
  private static final String FLATTEN = "flatten.unions";
  private static final String NUMBERED = "generate.index.for.unions";
  private static final String KEEP_NULL = "ignore.default.for.nullables";
  private static final UnsupportedOptions UNSUPPORTED =
      new UnsupportedOptions()
          .refuse("generalized.sum.type.support", "use " + ENHANCED, "false")
          .refuse("generate.struct.for.nulls", "a message that is not set is null", "false")
          .refuse("skip.known.types", "Google's and Confluent's files are not registered", "true")
          .refuse("reference.subject.name.strategy", "register imported files beforehand");

  /** The ways in which proto3 can declare a scalar that may be null. */
  public enum Nullables {
    PLAIN,
    OPTIONAL,
    WRAPPER
  }

  /** What a message type's Connect schema is wanted for. */
  public enum Direction {
    READING,
    /** The values are then converted to declared columns, which decide about every digit. */
    READING_COLUMNS,
    /** Values of any type are fitted to the schema, so times and numbers are text in it. */
    WRITING
  }

  private enum TimePrecision {
    NANOSECONDS,
    MILLISECONDS
  }

  public static void define(OptionGroup group) {
    ConfigDef.Type flag = ConfigDef.Type.BOOLEAN;
    group
        .optional(
            SCHEMA,
            ConfigDef.Type.STRING,
            "",
            OptionGroup.parsedBy(ProtobufOptions::check),
            "The text of a `.proto` file. Messages are written with it, and read as it.")
        .optional(
            MESSAGE_NAME,
            ConfigDef.Type.STRING,
            "",
            "Which message of a given schema to use, if not the first. It also names the message"
                + " that `schema` declares.")
        .choice(
            PRECISION,
            TimePrecision.class,
            TimePrecision.NANOSECONDS,
            "With `milliseconds`, timestamps and times of day are read as Connect's own types, and"
                + " lose their further digits.")
        .optional(
            OPTIONAL,
            flag,
            null,
            "Declares a field that may be null as `optional`. Unless this is set, it does so if"
                + " there is a registry.")
        .optional(
            WRAPPER,
            flag,
            null,
            "If true, such a field has one of Google's wrapper types instead. Unless it is false,"
                + " those are read as their values.")
        .optional(ROOT_WRAPPER, flag, true, "Reads a message that is only a wrapper as its value.")
        .optional(
            PROTO2,
            flag,
            true,
            "A proto2 field that is not set is null. If false it has its default.")
        .optional(INT_ENUMS, flag, false, "Reads an enum as its number, not its name.")
        .optional(FLATTEN, flag, false, "Reads the fields of a `oneof` as fields of their message.")
        .optional(NUMBERED, flag, true, "Appends its index to the name of a `oneof`.")
        .optional(ENHANCED, flag, false, "Names a message's schema with its package.")
        .optional(
            KEEP_NULL,
            flag,
            true,
            "An explicit null stays null. If false it becomes its field's default.");
  }

  public static ProtobufOptions of(AbstractConfig config, boolean hasRegistry) {
    UNSUPPORTED.enforce(config.originals());
    Boolean wrappers = config.getBoolean(WRAPPER);
    boolean optional = requireNonNullElse(config.getBoolean(OPTIONAL), hasRegistry);
    Nullables nullables = optional ? Nullables.OPTIONAL : Nullables.PLAIN;
    return new ProtobufOptions(
        requireNonNullElse(config.getString(SCHEMA), ""),
        requireNonNullElse(config.getString(MESSAGE_NAME), "").replaceFirst("^\\.", ""),
        requireNonNullElse(wrappers, false) ? Nullables.WRAPPER : nullables,
        requireNonNullElse(wrappers, true),
        config.getBoolean(ROOT_WRAPPER),
        config.getBoolean(ENHANCED),
        config.getBoolean(INT_ENUMS),
        config.getBoolean(PROTO2),
        config.getBoolean(FLATTEN),
        config.getBoolean(NUMBERED),
        OptionGroup.chosen(config, PRECISION, TimePrecision.class) == TimePrecision.MILLISECONDS,
        config.getBoolean(KEEP_NULL) ? NullHandling.KEEP : NullHandling.REPLACE,
        Temporals.inUtc(config),
        requireNonNullElse(config.getString(DataOptions.SCHEMA), "").isEmpty()
            ? Direction.READING
            : Direction.READING_COLUMNS);
  }

  /**
   * A schema that was generated must give back the layout of the Connect schema that it is from.
   */
  public ProtobufOptions forWriting(boolean isGenerated) {
    return new ProtobufOptions(
        text,
        messageName,
        nullables,
        unwraps || isGenerated,
        unwrapsRoot || isGenerated,
        enhanced,
        intEnums,
        proto2Presence,
        flattensOneofs && !isGenerated,
        numbersOneofs,
        false,
        nulls,
        temporals,
        Direction.WRITING);
  }

  public ProtobufOptions withFlatOneofs() {
    return new ProtobufOptions(
        text,
        messageName,
        nullables,
        unwraps,
        unwrapsRoot,
        enhanced,
        intEnums,
        proto2Presence,
        true,
        numbersOneofs,
        millis,
        nulls,
        temporals,
        direction);
  }

  private static void check(String text) {
    try {
      ProtoFiles.parse(text, Map.of());
    } catch (BadRecordException e) {
      throw new IllegalArgumentException(e.getMessage(), e);
    }
  }
}
