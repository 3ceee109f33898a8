package io.tenon.connect.converters.data;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A reference to a record's schema from inside that record. Connect's schemas compute {@code
 * equals} and {@code hashCode} recursively over their fields, and this class ends that recursion.
 */
public final class SelfReference implements Schema {
  private final String name;
  private final Object definition;
  private final boolean optional;
  private @Nullable Map<String, String> ownParameters;
  private @Nullable Schema record;

  /** Two references are equal if they have equal definitions in their format. */
  public SelfReference(String name, Object definition, boolean optional) {
    this.name = name;
    this.definition = definition;
    this.optional = optional;
  }

  /** Gives the reference parameters of its own, in place of the record's. */
  public SelfReference withParameters(Map<String, String> parameters) {
    ownParameters = parameters;
    return this;
  }

  /** Sets the record's schema, once all of its fields have been translated. */
  public void resolve(Schema finished) {
    record = finished;
  }

  @Override
  public Schema.Type type() {
    return Schema.Type.STRUCT;
  }

  @Override
  public boolean isOptional() {
    return optional;
  }

  @Override
  public @Nullable Object defaultValue() {
    return null;
  }

  @Override
  public @Nullable String name() {
    return record().name();
  }

  @Override
  public @Nullable Integer version() {
    return record().version();
  }

  @Override
  public @Nullable String doc() {
    return record().doc();
  }

  @Override
  public @Nullable Map<String, String> parameters() {
    return ownParameters == null ? record().parameters() : ownParameters;
  }

  @Override
  public Schema keySchema() {
    return record().keySchema();
  }

  @Override
  public Schema valueSchema() {
    return record().valueSchema();
  }

  @Override
  public List<Field> fields() {
    return record().fields();
  }

  @Override
  public @Nullable Field field(String name) {
    return record().field(name);
  }

  @Override
  public Schema schema() {
    return this;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SelfReference that
        && optional == that.optional
        && definition.equals(that.definition);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  public String toString() {
    return "Schema{" + name + ":STRUCT}";
  }

  private Schema record() {
    return requireNonNull(record);
  }
}
