package io.tenon.connect.converters.avro.read;

import static java.util.Comparator.comparing;

import io.tenon.connect.converters.avro.schema.AvroDefaults;
import io.tenon.connect.converters.avro.schema.AvroOptions;
import io.tenon.connect.converters.avro.schema.AvroToConnectSchema;
import io.tenon.connect.converters.avro.schema.SchemaProperties;
import io.tenon.connect.converters.data.DepthLimit;
import io.tenon.connect.converters.data.NullHandling;
import io.tenon.connect.converters.data.SchemaProjector;
import io.tenon.connect.converters.data.Unions;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.MisconfigurationException;
import io.tenon.connect.core.text.Names;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema.Type;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Plans how data in a writer's schema is decoded to a reader's schema, by Avro's rules of schema
 * resolution.
 */
@SuppressWarnings("BadImport") // Type is Avro's, and Schema.Type is Connect's.
final class AvroReadPlans {
  private final AvroOptions options;
  private final SchemaProjector.Rules rules;
  private final DepthLimit nesting = new DepthLimit("the schema");
  private final Map<RecordKey, AvroRecordReader> records = new HashMap<>();

  private record RecordKey(String writer, String reader, Schema target) {}

  private AvroReadPlans(AvroOptions options, SchemaProjector.Rules rules) {
    this.options = options;
    this.rules = rules;
  }

  /** {@code target} is the Connect schema that corresponds to {@code reader}. */
  static AvroValueReader of(
      org.apache.avro.Schema writer,
      org.apache.avro.Schema reader,
      Schema target,
      AvroOptions options,
      SchemaProjector.Rules rules) {
    return new AvroReadPlans(options, rules).plan(writer, reader, target);
  }

  private AvroValueReader plan(
      org.apache.avro.Schema writer, org.apache.avro.Schema reader, Schema target) {
    if (writer.isUnion()) {
      AvroValueReader[] branches =
          writer.getTypes().stream()
              .map(branch -> plan(branch, reader, target))
              .toArray(AvroValueReader[]::new);
      return in -> branches[in.readIndex(branches.length, "union")].read(in);
    } else if (writer.getType() == Type.NULL) {
      Object value = options.nulls() == NullHandling.REPLACE ? target.defaultValue() : null;
      return reader.isNullable() ? in -> value : mismatch(writer, reader);
    } else if (reader.isUnion()) {
      return intoUnion(writer, reader, target);
    } else if (!resolves(writer, reader)) {
      return mismatch(writer, reader);
    }
    return switch (writer.getType()) {
      case RECORD -> record(writer, reader, target);
      case ARRAY, MAP -> collection(writer, reader, target);
      case ENUM -> AvroScalarReaders.ofEnum(writer, reader);
      default ->
          AvroScalarReaders.of(
              writer, AvroToConnectSchema.of(writer, null, options), target, rules.scalars());
    };
  }

  private AvroValueReader intoUnion(
      org.apache.avro.Schema writer, org.apache.avro.Schema union, Schema target) {
    List<org.apache.avro.Schema> branches = SchemaProperties.nonNullBranches(union);
    org.apache.avro.Schema branch =
        branches.stream()
            .filter(
                each ->
                    resolves(writer, each) && (branches.size() == 1 || distance(writer, each) < 3))
            .min(comparing(each -> distance(writer, each)))
            .orElse(null);
    if (branch == null) {
      return mismatch(writer, union);
    } else if (!Unions.isUnion(target)) {
      return plan(writer, branch, target);
    }
    Field field = target.fields().get(branches.indexOf(branch));
    AvroValueReader reader = plan(writer, branch, field.schema());
    return in -> new Struct(target).put(field, reader.read(in));
  }

  /**
   * Ranks a union's branch: the same full name first, then an alias or the same simple name, then a
   * promotion of the type.
   */
  private static int distance(org.apache.avro.Schema writer, org.apache.avro.Schema reader) {
    if (writer.getFullName().equals(reader.getFullName())) {
      return 0;
    } else if (writer.getType() != reader.getType()) {
      return 2;
    }
    return writer.getName().equals(reader.getName())
            || reader.getAliases().contains(writer.getFullName())
        ? 1
        : 3;
  }

  /** Ignores the names of types, which matter only for choosing among a union's branches. */
  private static boolean resolves(org.apache.avro.Schema writer, org.apache.avro.Schema reader) {
    return writer.getType() == reader.getType()
        ? writer.getType() != Type.FIXED || writer.getFixedSize() == reader.getFixedSize()
        : AvroScalarReaders.promotes(writer.getType(), reader.getType());
  }

  private static AvroValueReader mismatch(
      org.apache.avro.Schema writer, org.apache.avro.Schema reader) {
    return AvroValueReader.refusing(
        "the writer's " + writer.getFullName() + " cannot be read as " + reader.getFullName());
  }

  private AvroValueReader collection(
      org.apache.avro.Schema writer, org.apache.avro.Schema reader, Schema target) {
    nesting.enter();
    try {
      if (writer.getType() == Type.MAP) {
        return CollectionReaders.map(
            AvroInput::readString,
            plan(writer.getValueType(), reader.getValueType(), target.valueSchema()));
      }
      org.apache.avro.Schema written = writer.getElementType();
      org.apache.avro.Schema wanted = reader.getElementType();
      if (target.type() == Schema.Type.ARRAY) {
        return CollectionReaders.array(plan(written, wanted, target.valueSchema()));
      }
      return SchemaProperties.isEntry(written)
          ? CollectionReaders.map(
              plan(
                  written.getFields().get(0).schema(),
                  wanted.getFields().get(0).schema(),
                  target.keySchema()),
              plan(
                  written.getFields().get(1).schema(),
                  wanted.getFields().get(1).schema(),
                  target.valueSchema()))
          : mismatch(written, wanted);
    } finally {
      nesting.leave();
    }
  }

  private AvroValueReader record(
      org.apache.avro.Schema writer, org.apache.avro.Schema reader, Schema target) {
    RecordKey key = new RecordKey(writer.getFullName(), reader.getFullName(), target);
    AvroRecordReader record = records.get(key);
    if (record == null) {
      // The fields are planned when a message first reaches the record, because a record may
      // contain itself.
      record = new AvroRecordReader(target, () -> fields(writer, reader, target));
      records.put(key, record);
    }
    return record;
  }

  private List<AvroRecordReader.FieldReader> fields(
      org.apache.avro.Schema writer, org.apache.avro.Schema reader, Schema target) {
    nesting.reset();
    Map<String, org.apache.avro.Schema.Field> readerFields = new HashMap<>();
    List<AvroRecordReader.FieldReader> defaults = new ArrayList<>();
    for (org.apache.avro.Schema.Field wanted : reader.getFields()) {
      String source = sourceOf(wanted, writer, reader);
      if (source == null || readerFields.putIfAbsent(source, wanted) != null) {
        Field field = target.fields().get(wanted.pos());
        defaults.add(
            new AvroRecordReader.FieldReader(
                wanted.name(), field, defaultValue(wanted, field.schema())));
      }
    }
    List<AvroRecordReader.FieldReader> fieldReaders = new ArrayList<>();
    for (org.apache.avro.Schema.Field written : writer.getFields()) {
      org.apache.avro.Schema.Field wanted = readerFields.get(written.name());
      Field field = wanted == null ? null : target.fields().get(wanted.pos());
      fieldReaders.add(
          new AvroRecordReader.FieldReader(
              written.name(),
              field,
              wanted == null || field == null
                  ? unknownField(written.schema())
                  : plan(written.schema(), wanted.schema(), field.schema())));
    }
    fieldReaders.addAll(defaults);
    return fieldReaders;
  }

  /**
   * Returns the name of the writer's field that matches by name, by alias, or by name in another
   * letter case.
   */
  private static @Nullable String sourceOf(
      org.apache.avro.Schema.Field wanted,
      org.apache.avro.Schema writer,
      org.apache.avro.Schema reader) {
    if (writer.getField(wanted.name()) != null) {
      return wanted.name();
    }
    List<String> spare =
        writer.getFields().stream()
            .map(org.apache.avro.Schema.Field::name)
            .filter(name -> reader.getField(name) == null)
            .toList();
    for (String alias : wanted.aliases()) {
      if (spare.contains(alias)) {
        return alias;
      }
    }
    int index = Names.indexOf(wanted.name(), spare, BadRecordException::new);
    return index < 0 ? null : spare.get(index);
  }

  private AvroValueReader unknownField(org.apache.avro.Schema written) {
    return rules.refusesUnknown()
        ? AvroValueReader.refusing(
            "the reader's schema has no such field; add it, or set unknown.fields=ignore")
        : plan(written, written, AvroToConnectSchema.of(written, null, options));
  }

  /**
   * Builds the default again for each record, so that a transform that mutates it cannot affect
   * other records.
   */
  private static AvroValueReader defaultValue(org.apache.avro.Schema.Field wanted, Schema target) {
    if (!wanted.hasDefaultValue()) {
      return AvroValueReader.refusing(
          "the writer's schema has no such field, and the reader's has no default for it");
    }
    Object given = AvroToConnectSchema.defaultOf(wanted);
    return in -> {
      try {
        return AvroDefaults.toConnect(target, given);
      } catch (RuntimeException e) {
        throw new MisconfigurationException(
            "the default of "
                + Names.quote(wanted.name())
                + " in the reader's schema is not of its type; register a schema that mends it",
            e);
      }
    };
  }
}
