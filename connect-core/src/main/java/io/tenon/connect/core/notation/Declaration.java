package io.tenon.connect.core.notation;

import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;

/**
 * The parsed value of a {@code schema} option: one type, or a list of columns.
 *
 * @param schema the type, or a Struct of the columns
 * @param columns empty for a bare type, even if that is a STRUCT
 */
public record Declaration(Schema schema, List<Field> columns) {}
