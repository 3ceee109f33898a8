package io.tenon.connect.core.notation;

import java.util.List;
import org.apache.kafka.connect.data.Field;
import org.apache.kafka.connect.data.Schema;

/**
 * A bare type, or columns.
 *
 * @param schema the type, or a Struct of the columns
 * @param columns empty for a bare type, even if that is a STRUCT
 */
public record Declaration(Schema schema, List<Field> columns) {}
