/* Seeded graphs that use every kind of statement. Sizes are 2 or 3, so that equal axes, which hide
 * a wrong one from the shape checks, are common. */
#include "graph/suites.h"
#include "support/numbers.h"

#include <inttypes.h>
#include <stdio.h>

enum { MAX_VALUES = 256, MAX_AXES = 5 };

typedef struct value {
    int id, rank, sizes[MAX_AXES];
} value;

typedef struct author {
    uint64_t random;
    int last_id;
    FILE *helpers; /* each has one call, so that no two clusters reach it */
} author;

typedef struct scope {
    FILE *out;
    value values[MAX_VALUES];
    int count, depth;
    bool in_cluster, in_replicate, may_mark;
} scope;

static int below(author *a, int limit) {
    return (int)(random_next(&a->random) % (uint64_t)limit);
}

/* Mostly a recent one, so that there are chains as well as forks. */
static value pick(author *a, const scope *s) {
    const int reach = below(a, 4) ? 1 + below(a, 2) : s->count;
    return s->values[s->count - 1 - below(a, reach < s->count ? reach : s->count)];
}

static int pick_like(author *a, const scope *s, value like) {
    for (int tries = 0; tries < 8; tries++) {
        const value other = pick(a, s);
        if (other.rank == like.rank && memcmp(other.sizes, like.sizes, sizeof like.sizes) == 0)
            return other.id;
    }
    return like.id;
}

static int define(author *a, scope *s, value shape) {
    shape.id = ++a->last_id;
    s->values[s->count++] = shape;
    return shape.id;
}

static void put_list(FILE *out, const int *items, int count) {
    for (int i = 0; i < count; i++)
        fprintf(out, "%c%d", i ? ',' : '[', items[i]);
    fputc(']', out);
}

static void put_transpose(author *a, scope *s, value x) {
    int axes[MAX_AXES] = {0};
    const int kind = below(a, 5);
    for (int i = 1; i < x.rank; i++) /* to NHWC, or to NCHW */
        axes[i] = kind % 2 ? (i < x.rank - 1 ? i + 1 : 1) : (i > 1 ? i - 1 : x.rank - 1);
    for (int i = 1; kind == 4 && i < x.rank; i++) {
        const int other = below(a, i + 1), axis = axes[i];
        axes[i] = axes[other];
        axes[other] = axis;
    }
    value y = x;
    for (int i = 0; i < x.rank; i++)
        y.sizes[i] = x.sizes[axes[i]];
    const int id = define(a, s, y);
    if (below(a, 6)) {
        fprintf(s->out, "v%d = Transpose(v%d, ", id, x.id);
        put_list(s->out, axes, x.rank);
        fputs(")", s->out);
        return;
    }
    fprintf(s->out, "p%d = Const() {dtype=i64, shape=[%d], value=", id, x.rank);
    put_list(s->out, axes, x.rank);
    fprintf(s->out, "}\nv%d = Transpose(v%d, p%d)", id, x.id, id);
}

static void put_bias_op(author *a, scope *s, value x) {
    const bool first = below(a, 2);
    const int channels = x.sizes[first ? 1 : x.rank - 1];
    if (below(a, 6))
        fprintf(s->out, "v%d = BiasAdd(v%d, b%d)", define(a, s, x), x.id, channels);
    else
        fprintf(s->out, "v%d = BiasAddGrad(v%d)", define(a, s, (value){0, 1, {channels}}), x.id);
    fprintf(s->out, " {data_format=%s}", first ? "NCHW" : "NHWC");
}

/* Replicas run at once, so they leave the cells alone. */
static void put_effect(author *a, scope *s, value x) {
    const int kind = below(a, 7), id = ++a->last_id;
    if (kind == 0) {
        fprintf(s->out, "Assert(ok, v%d)", x.id);
    } else if (kind == 1) {
        fprintf(s->out, "v%d = RandomUniform(", define(a, s, x));
        put_list(s->out, x.sizes, x.rank);
        fprintf(s->out, ") {seed=%d}", below(a, 2));
    } else if (s->in_replicate) {
        fprintf(s->out,
                "v%d = CollectiveReduce(v%d) {group_size=2, instance_key=%d, merge_op=Add, "
                "final_op=Div, timeout_seconds=60}",
                define(a, s, x), x.id, id);
    } else if (kind < 4) {
        fprintf(s->out, "v%d = Read(v%d) {id=%d}", define(a, s, x), x.id, id);
    } else if (kind == 4) {
        fprintf(s->out, "%s() {id=%d}", below(a, 2) ? "Write" : "WriteOther", id);
    } else {
        fprintf(s->out, "Write(v%d) {id=%d}", x.id, id);
    }
}

/* Returns the shapes of the count values that the block returns. */
static void put_block(author *a, scope s, int statements, value *returned, int count);

static void put_parameters(FILE *out, const scope *s) {
    for (int i = 0; i < s->count; i++) {
        fprintf(out, "v%d: f32", s->values[i].id);
        put_list(out, s->values[i].sizes, s->values[i].rank);
        fputs(", ", out);
    }
    fputs("b2: f32[2], b3: f32[?], ok: bool[]) ", out);
}

/* Returns whether the call may be marked. */
static bool put_call(author *a, scope *s, value x) {
    char *text = NULL;
    size_t size = 0;
    const int id = ++a->last_id;
    scope inner = {
        open_memstream(&text, &size), {x}, 1, s->depth + 1, s->in_cluster, s->in_replicate,
        s->may_mark && below(a, 2)};
    value result;
    fprintf(inner.out, "func f%d(", id);
    put_parameters(inner.out, &inner);
    put_block(a, inner, 1 + below(a, 4), &result, 1);
    fclose(inner.out);
    fprintf(a->helpers, "%s\n", text);
    free(text);
    fprintf(s->out, "v%d = call f%d(v%d, b2, b3, ok)", define(a, s, result), id, x.id);
    return !inner.may_mark;
}

static void put_region(author *a, scope *s, value x) {
    scope inner = *s;
    value results[2];
    const int kind = below(a, 5), id = a->last_id + 1;
    const bool replicates = kind == 0 && !s->in_cluster && !s->in_replicate;
    const bool is_cluster = kind > 1 && !s->in_cluster;
    a->last_id += 2;
    inner.depth++;
    inner.in_replicate |= replicates;
    inner.in_cluster |= is_cluster;
    inner.may_mark = is_cluster;
    fprintf(s->out, "v%d, v%d = ", id, id + 1);
    if (replicates)
        fprintf(s->out, "replicate 2 (v%d = [v%d, v%d]) ", define(a, &inner, x), x.id,
                pick_like(a, s, x));
    else
        fputs(is_cluster ? "cluster " : "launch on \"/cpu:1\" ", s->out);
    put_block(a, inner, 1 + below(a, 7), results, replicates ? 1 : 2);
    for (int i = 0; i < 2; i++) {
        s->values[s->count] = results[replicates ? 0 : i];
        s->values[s->count++].id = id + i;
    }
}

static void put_statement(author *a, scope *s, int first_own) {
    const value x = pick(a, s);
    const int kind = below(a, s->depth < 3 ? 16 : 13), earlier = s->count - first_own;
    bool may_mark = s->may_mark;
    if (kind < 4) {
        put_transpose(a, s, x);
    } else if (kind < 6 && x.rank > 1) {
        put_bias_op(a, s, x);
    } else if (kind < 8) {
        fprintf(s->out, "v%d = Relu(v%d)", define(a, s, x), x.id);
    } else if (kind < 10) {
        const int other = pick_like(a, s, x);
        fprintf(s->out, "v%d = %s(v%d, v%d)", define(a, s, x), kind == 8 ? "AddV2" : "Mul", x.id,
                other);
    } else if (kind < 13) {
        put_effect(a, s, x);
    } else if (kind == 13) {
        may_mark &= put_call(a, s, x);
    } else {
        put_region(a, s, x);
        fputc('\n', s->out);
        return;
    }
    if (may_mark && below(a, 5) < 2)
        fputs(" @host", s->out);
    if (earlier && !below(a, 12))
        fprintf(s->out, " after v%d", s->values[first_own + below(a, earlier)].id);
    fputc('\n', s->out);
}

static void put_block(author *a, scope s, int statements, value *returned, int count) {
    const int first_own = s.count;
    fputs("{\n", s.out);
    for (int i = 0; i < statements; i++)
        put_statement(a, &s, first_own);
    for (int i = 0; i < count; i++) {
        returned[i] = i ? pick(a, &s) : s.values[s.count - 1];
        fprintf(s.out, "%sv%d", i ? ", " : "return ", returned[i].id);
    }
    fputs("\n}", s.out);
}

char *random_graph(uint64_t seed, int *rank, int64_t shape[5]) {
    char *text = NULL, *helpers = NULL;
    size_t size = 0, helpers_size = 0;
    author a = {seed, 0, open_memstream(&helpers, &helpers_size)};
    scope top = {.out = open_memstream(&text, &size)};
    value x = {.rank = *rank = 2 + below(&a, MAX_AXES - 1)}, results[3];
    for (int i = 0; i < x.rank; i++)
        shape[i] = x.sizes[i] = below(&a, 3) ? 2 : 3;
    define(&a, &top, x);
    define(&a, &top, x);
    fprintf(top.out, "opforge 1 # seed %" PRIu64 "\ndevices \"/cpu:0\", \"/cpu:1\"%s\nfunc main(",
            seed, below(&a, 2) ? ", \"/gpu:0\", \"/gpu:1\"" : "");
    put_parameters(top.out, &top);
    put_block(&a, top, 1 + below(&a, 24), results, 1 + below(&a, 3));
    fclose(a.helpers);
    fprintf(top.out, "\n%s", helpers);
    fclose(top.out);
    free(helpers);
    return text;
}
