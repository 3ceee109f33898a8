package io.tenon.connect.converters.avro.write;

import io.tenon.connect.converters.avro.schema.SchemaProperties;
import io.tenon.connect.converters.data.DepthLimit;
import io.tenon.connect.converters.data.NullHandling;
import io.tenon.connect.converters.data.StructFields;
import io.tenon.connect.converters.data.Unions;
import io.tenon.connect.converters.data.ValuePaths;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.value.UnionValues;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema.Type;
import org.apache.avro.io.Encoder;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Plans the encoding of Connect data. One of the two schemas must have been translated from the
 * other, so that their fields and branches have the same positions.
 */
@SuppressWarnings("BadImport") // Type is Avro's, and Schema.Type is Connect's.
final class AvroWritePlans {
  private final NullHandling nulls;
  private final DepthLimit nesting;

  private AvroWritePlans(NullHandling nulls, DepthLimit nesting) {
    this.nulls = nulls;
    this.nesting = nesting;
  }

  /** The caller resets {@code nesting} before each value. */
  static AvroValueWriter of(
      Schema schema, org.apache.avro.Schema avro, NullHandling nulls, DepthLimit nesting) {
    return new AvroWritePlans(nulls, nesting).new Member(schema, avro)::write;
  }

  private AvroValueWriter nonNull(Schema schema, org.apache.avro.Schema avro) {
    return switch (avro.getType()) {
      case UNION -> union(schema, avro);
      case RECORD -> record(schema, avro);
      case MAP ->
          map(
              new Member(Schema.STRING_SCHEMA, org.apache.avro.Schema.create(Type.STRING)),
              new Member(schema.valueSchema(), avro.getValueType()));
      case ARRAY ->
          schema.type() == Schema.Type.ARRAY
              ? array(new Member(schema.valueSchema(), avro.getElementType()))
              : map(
                  new Member(schema.keySchema(), avro.getElementType().getFields().get(0).schema()),
                  new Member(
                      schema.valueSchema(), avro.getElementType().getFields().get(1).schema()));
      case NULL ->
          (out, value) -> {
            throw new BadRecordException("the Avro schema allows only null here");
          };
      default -> AvroScalarWriters.of(schema, avro);
    };
  }

  private AvroValueWriter union(Schema schema, org.apache.avro.Schema avro) {
    List<org.apache.avro.Schema> present = SchemaProperties.nonNullBranches(avro);
    AvroValueWriter[] branches = new AvroValueWriter[present.size()];
    for (int i = 0; i < branches.length; i++) {
      int index = avro.getIndexNamed(present.get(i).getFullName());
      AvroValueWriter writer =
          nonNull(
              Unions.isUnion(schema) ? schema.fields().get(i).schema() : schema, present.get(i));
      branches[i] =
          (out, value) -> {
            out.writeIndex(index);
            writer.write(out, value);
          };
    }
    if (!Unions.isUnion(schema)) {
      return branches.length == 0
          ? nonNull(schema, org.apache.avro.Schema.create(Type.NULL))
          : branches[0];
    }
    StructFields fields = new StructFields(schema);
    Member none = new Member(schema, avro);
    return (out, value) -> {
      Struct struct = fields.check(value);
      Field branch = UnionValues.branchOf(struct);
      if (branch == null) {
        none.writeNull(out);
      } else {
        branches[branch.index()].write(out, struct.get(branch));
      }
    };
  }

  private AvroValueWriter record(Schema schema, org.apache.avro.Schema avro) {
    StructFields fields = new StructFields(schema);
    Member[] members =
        schema.fields().stream()
            .map(field -> new Member(field.schema(), avro.getFields().get(field.index()).schema()))
            .toArray(Member[]::new);
    return (out, value) -> {
      Struct struct = fields.check(value);
      nesting.enter();
      int index = 0;
      try {
        for (; index < members.length; index++) {
          members[index].write(out, fields.get(struct, index));
        }
      } catch (BadRecordException e) {
        throw ValuePaths.inField(fields.field(index).name(), e);
      }
      nesting.leave();
    };
  }

  private AvroValueWriter array(Member element) {
    return (out, value) -> {
      Collection<?> elements = (Collection<?>) value;
      nesting.enter();
      out.setItemCount(elements.size());
      int index = 0;
      try {
        for (Object each : elements) {
          element.write(out, each);
          index++;
        }
      } catch (BadRecordException e) {
        throw ValuePaths.atIndex(index, e);
      }
      out.writeArrayEnd();
      nesting.leave();
    };
  }

  private AvroValueWriter map(Member keys, Member values) {
    return (out, value) -> {
      Map<?, ?> map = (Map<?, ?>) value;
      nesting.enter();
      out.setItemCount(map.size());
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        try {
          keys.write(out, entry.getKey());
          values.write(out, entry.getValue());
        } catch (BadRecordException e) {
          throw ValuePaths.inField(String.valueOf(entry.getKey()), e);
        }
      }
      out.writeMapEnd();
      nesting.leave();
    };
  }

  /**
   * A field, element or map entry that may be null. Its writer is planned on first use, because a
   * schema may refer to itself.
   */
  private final class Member {
    private final Schema schema;
    private final org.apache.avro.Schema avro;
    private final @Nullable Integer nullIndex;
    private @Nullable AvroValueWriter writer;

    Member(Schema schema, org.apache.avro.Schema avro) {
      this.schema = schema;
      this.avro = avro;
      nullIndex = avro.isUnion() ? avro.getIndexNamed("null") : null;
    }

    void write(Encoder out, @Nullable Object given) throws IOException {
      Object value = given == null ? nulls.valueForNull(schema) : given;
      if (value == null) {
        writeNull(out);
        return;
      }
      if (writer == null) {
        writer = nonNull(schema, avro);
      }
      writer.write(out, value);
    }

    void writeNull(Encoder out) throws IOException {
      if (nullIndex != null) {
        out.writeIndex(nullIndex);
      } else if (avro.getType() != Type.NULL) {
        throw new BadRecordException("the value is null, which the Avro schema does not allow");
      }
    }
  }
}
