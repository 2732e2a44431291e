/* Edge lists, as people save them. */
#include "tests/unit/unit.h"

#include "tests/unit/readings.h"

static void edges_are_sorted_and_each_kept_once(void)
{
    static const struct example examples[] = {
        {EDGES, "% sym\n# a, b\n2 0\n0 2 # back\n0 1\n", "0 1 1/0 2 1/2 0 1", NULL},
        {EDGES, "Weight,Target,Source\n0.5,0,1\n", "1 0 0.5", NULL},
        {EDGES, "0 1 {}\n1 2 {'weight': 0.5}\n2 3 {'weight': np.float64(2.5)}\n", "0 1 1/1 2 0.5/2 3 2.5", NULL},
        {EDGES, ",0,1\n0,3,0\n", "3 0 1", NULL},
        {EDGES, "a,b\n0,1\n", "0 1 1", NULL},
        {EDGES, "t,a,b\n5,0,1\n", NULL, "f:1: these headings do not say which columns are the ends"},
        {EDGES, "a,b,weight\n0,1,5\n", "0 1 5", NULL},
        {EDGES, "# weight target source\n0.5 0 1\n", "1 0 0.5", NULL},
        {EDGES, "Source,Target,Type,Id,Weight\n0,1,Undirected,0,2\n", "0 1 2", NULL},
        {EDGES, "from,to,contacts\n0,1,2\n", NULL, "unknown column 'contacts'"},
        {EDGES, "0 1 friend\n1 2 old friend\n2 3\n", "0 1 1/1 2 1/2 3 1", NULL},
        {EDGES, "from,to\n0,1\n\",2\n\",3\n", "0 1 1/0 2 1/0 3 1", NULL},
        {EDGES, "0,1\n1,2\n", "0 1 1/1 2 1", "f:1: this row counts from 0 and is read as an edge"},
        {EDGES, "0,1\n0,2\n0,3\n1,3\n", NULL, "f:1: this row counts from 0; give the key header = true"},
        {EDGES, "0,1\n1,2\n1,3\n", NULL, "f:1: this row counts from 0; give the key header = true"},
        {EDGES, "0,1\n0,2\n1,3\n", "0 1 1/0 2 1/1 3 1", "is read as an edge"},
        {EDGES, "0,1\n0,3\n1,2\n2,3\n", "0 1 1/0 3 1/1 2 1/2 3 1", "is read as an edge"},
        {EDGES, "0,1\n1,0\n1,2\n2,1\n", "0 1 1/1 0 1/1 2 1/2 1 1", "is read as an edge"},
        {EDGES, "0,1\n3,0\n", NULL, "f:1: this row counts from 0; give the key header = true"},
        {EDGES, "{ header = true }@0,1\n3,0\n", "3 0 1", NULL},
        {EDGES, "{ header = false }@0\t1\t2\n3\t0\t0.5\n", "0 1 2/3 0 0.5", NULL},
        {EDGES, "0,1,2\n0,1,0.5\n", "0 1 0.5", NULL},
        {EDGES, "from,to\n0,1\n", "0 1 1", NULL},
        {EDGES, "0,1,0.5\n", "0 1 0.5", NULL},
        {EDGES, "0 1\n1 1\n1 0\n0 1\n", "0 1 1/1 0 1", "adds no edge (2 in all)"},
        {EDGES, "{ simplify = false }@0 1\n1 1\n2 2\n", NULL, "f:2: this edge joins a node to itself"},
        {EDGES, "0 1 2\n1 1 5\n", NULL, "f:2: this edge joins a node to itself"},
        {EDGES, "0,1\n0.0,2.0\n1.0,2.0\n", "0 2 1/1 2 1", NULL},
        {EDGES, "0,1,2\n0,2,1.0\n1,2,3.0\n", NULL, "f:1: this row counts from 0; give the key"},
        {EDGES, "0,1\n1,2\n1,3\n2,3\n", NULL, "f:1: this row counts from 0; give the key"},
        {EDGES, "0,1\n1,2\n2,0\n0,3\n", "0 1 1/0 3 1/1 2 1/2 0 1", "is read as an edge"},
        {EDGES, "0 1 2\n0 1 2.0\n", NULL, "f:2: this edge repeats that on line 1"},
        {EDGES, "{ simplify = true }@0 1\n1 1\n0 1\n", "0 1 1", NULL},
        {EDGES, "0 1 2\n1 0 5\n0 1 3\n", NULL, "f:3: this edge has weight 3 here, but 2 on line 1"},
        {EDGES, "ann,1\n0,1\n", NULL, "f:1: 'ann' is not a node"},
        {EDGES, "from,to\n0,1\n1,x\n", NULL, "f:3: 'x' is not a node"},
        {EDGES, "from,to\nann,bob\nfrom,to\n", NULL, "f:3: this row is more headings"},
        {EDGES, "graph [\nnode [\nid 0\n]\n]\n", NULL, "f:1: this seems to be GML"},
        {EDGES, "digraph G {\na -> b\n}\n", NULL, "f:1: this seems to be DOT"},
        {EDGES, "a -- b\nb -- c\n", NULL, "'b' in column 3"},
        {EDGES, "0 -1\n", NULL, "not a node"},
        {EDGES, "0 200000000\n", NULL, "more than 200000000 nodes"},
        {EDGES, "0 200000001\n", NULL, "not a node"},
        {EDGES, "0 1\n1 2 3\n", NULL, "f:2: this row has 3 values"},
        {EDGES, "0 1 3\n1 2\n", NULL, "f:2: column 3 is empty"},
        {EDGES, "0 1 2 3\n", NULL, "4 values"},
        {EDGES, "weight,a,b\n1,0,1\n", NULL, "both ends"},
        {EDGES, "from,source,to\n0,0,1\n", NULL, "two columns mean 'from'"},
        {EDGES, "0 1 {'weight': 1, 'kind': 2}\n", NULL, "f:1: only a weight"},
        {EDGES, "%%MatrixMarket matrix coordinate\n2 2 1\n1 2 1\n", NULL, "Matrix Market"},
        {EDGES, "from,to\n", NULL, "no edges"},
    };
    readings_check(examples, COUNT_OF(examples));
}

static void nodes_may_count_from_one_or_have_names(void)
{
    static const struct example examples[] = {
        {EDGES, "1 2\n2 3\n3 1\n", "0 1 1/1 2 1/2 0 1", NULL},
        {EDGES, "1 2\n2 4\n", NULL, "first_node = 1"},
        {EDGES, "{ first_node = 1 }@1 2\n2 4\n", "0 1 1/1 3 1", NULL},
        {EDGES, "{ first_node = 0 }@1 2\n", "1 2 1", NULL},
        {EDGES, "{ first_node = 1 }@0 2\n", NULL, "names node 0, but first_node is 1"},
        {EDGES, "{ named = true }@from to\n75001 9\n9 900000000000\n", "0 2 1/1 0 1", NULL},
        {EDGES, "energy\n1\n1\n1\n&2 3\n", "1 2 1", NULL},
        {EDGES, "energy\n1\n1\n1\n&1 2\n", NULL, "first_node = 1"},
        {EDGES, "id,energy\n3,1\n1,1\n2,1\n&1 2\n", "0 1 1", NULL},
        {EDGES, "id,energy\n0,1\n1,1\n2,1\n&1 2\n", "1 2 1", NULL},
        {EDGES, "id,energy\n1,1\n2,1\n&0 1\n", NULL, "f:1: no row of the input initial has the id '0'"},
        {EDGES, "{ first_node = 1 }@id,energy\n0,1\n1,1\n&1 2\n", NULL, "first_node is 1, but the ids"},
        {EDGES, "bob ann\nann cy\n", "0 2 1/1 0 1", NULL},
        {EDGES, "a,b,0.5\nu,v,2\n", "0 1 0.5/2 3 2", NULL},
        {EDGES, "Trains\nfrom,to\nLe Mans,Lyon\n", "0 1 1", NULL},
        {EDGES, "\"V1\",\"V2\"\n\"ann\",\"bob\"\n", "0 1 1", NULL},
        {EDGES, "0,1\nann,bob\n", "0 1 1", NULL},
        {EDGES, "ann bob {'weight': 2}\n", "0 1 2", NULL},
        {EDGES, "#1,#2\n#2,#3\n", "0 1 1/1 2 1", NULL},
        {EDGES, "from to\nann #b\n#b cy\n#a long note\n", "0 2 1/1 0 1", NULL},
        {EDGES, "person1,person2\nann,bob\n", "0 1 1", NULL},
        {EDGES, "gene1,gene2\ngene3,gene4\n", NULL, "no other row names"},
        {EDGES, "boss,clerk\nann,bob\n", NULL, "f:1: no other row names 'boss' or 'clerk'"},
        {EDGES, "{ header = true }@boss,clerk\nann,bob\n", "0 1 1", NULL},
        {EDGES, "from,to\nann,bob\nbob,NA\n", NULL, "f:3: 'NA' stands for a missing node"},
        {EDGES, "name,energy\ncy,1\nbob,1\nann,1\n&ann bob\n", "2 1 1", NULL},
        {EDGES, "name,energy\ncy,1\nbob,1\n&0 1\n", "0 1 1", NULL},
        {EDGES, "id,energy\ncy,1\nbob,1\n&cy bob\nbob Cy\n", NULL, "f:2: no row of the input initial has the id 'Cy'"},
        {EDGES, ",energy\nbob,1\nann,1\n&ann bob\n", "1 0 1", NULL},
        {EDGES, "\"energy\"\n\"2\" 1\n\"1\" 1\n&1 2\n", "1 0 1", NULL},
        {EDGES, "\"energy\"\n\"1\" 1\n\"2\" 1\n&0 1\n", "0 1 1", NULL},
        {EDGES, "energy\n1\n1\n&ann bob\n", NULL, "a column id"},
    };
    readings_check(examples, COUNT_OF(examples));
}

static void other_formats_of_edge_list_follow_their_header(void)
{
#define MATRIX "%%MatrixMarket matrix coordinate "
    static const struct example examples[] = {
        {EDGES, MATRIX "real general\n% by SciPy\n3 3 2\n2 3 0.5\n3 2 4\n", "1 2 0.5/2 1 4", NULL},
        {EDGES, MATRIX "pattern symmetric\n3 3 1\n3 1\n", "0 2 1/2 0 1", NULL},
        {EDGES, MATRIX "real symmetric\n2 2 2\n1 1 5\n2 1 3\n", NULL, "f:3: this edge joins a node to itself"},
        {EDGES, MATRIX "real general\n3 3 2\n2 3 0.5\n", NULL, "f:2: this line counts 2 edges, but there are 1"},
        {EDGES, MATRIX "real general\n2 2 1\n2 3 0.5\n", NULL, "f:2: this line counts 2 nodes"},
        {EDGES, MATRIX "real general\n2 3 1\n2 3 0.5\n", NULL, "not square"},
        {EDGES, MATRIX "real skew-symmetric\n2 2 1\n2 1 1\n", NULL, "general or symmetric"},
        {EDGES, "*Vertices 3\n1 \"a b\" 0.1\n2 \"c\"\n*Arcs\n*Edges\n2 3 2 c Blue\n", "1 2 2/2 1 2", NULL},
        {EDGES, "*network x\n*vertices 2\n*arcs\n2 1\n", "1 0 1", NULL},
        {EDGES, "*Vertices 2\n*Arcs\n2 1\n*Edges\n1 2\n", NULL, "f:4: this Pajek file has both"},
        {EDGES, "*Vertices 2\n*Matrix\n0 1\n1 0\n", NULL, "this is *Matrix"},
        {EDGES, "c two\np edge 2 2\ne 1 2\ne 2 1\n", "0 1 1/1 0 1", NULL},
        {EDGES, "p sp 3 1\nc arcs\na 2 3 7\n", "1 2 7", NULL},
        {EDGES, "p max 2 1\nn 1 s\na 1 2 7\n", NULL, "f:2: of a DIMACS file"},
    };
    readings_check(examples, COUNT_OF(examples));
}

static void a_line_of_counts_is_no_edge(void)
{
    static const struct example examples[] = {
        {EDGES, "3 2\n0 1\n1 2\n", "0 1 1/1 2 1", NULL},
        {EDGES, "4 3\n1 2\n2 3\n3 4\n", "0 1 1/1 2 1/2 3 1", NULL},
        {EDGES, "3 3\n1 2\n2 3\n3 1\n", "0 1 1/1 2 1/2 0 1", NULL},
        {EDGES, "3 3 2\n2 1 0.5\n3 2 4\n", "1 0 0.5/2 1 4", NULL},
        {EDGES, "nodes edges\n3 2\n0 1\n1 2\n", "0 1 1/1 2 1", NULL},
        {EDGES, "3 1\n0 1 0.5\n", "0 1 0.5", NULL},
        {EDGES, "2 1\nfrom to\n0 1\n", "0 1 1", NULL},
        {EDGES, "3 2\nann bob\nbob cy\n", "0 1 1/1 2 1", NULL},
        {EDGES, "id,energy\n1,1\n2,1\n3,1\n&3 1\n1 2\n", "0 1 1", NULL},
        {EDGES, "3 2\n0 1 0.5\n", NULL, "there are 1 and not 2"},
        {EDGES, "3 7\n0 1\n1 2\n", NULL, "f:1: this row may count the nodes and edges"},
        {EDGES, "3 2\n2 1\n1 0\n", NULL, "header = false if it is an edge"},
        {EDGES, "{ header = false }@3 2\n0 1\n1 2\n", "0 1 1/1 2 1/3 2 1", NULL},
        {EDGES, "4 3\n1 2\n2 4\n3 1\n", NULL, "f:1: this row may count"},
        {EDGES, "4 3\n2 3\n0 2\n1 0\n", NULL, "f:1: this row may count"},
        {EDGES, "5 4\n0 1\n2 3\n1 2\n0 2\n3 1\n", NULL, "f:1: this row may count"},
        {EDGES, "3\n0 1\n1 2\n", "0 1 1/1 2 1", NULL},
        {EDGES, "2\n1 2\n2 3\n", "0 1 1/1 2 1", NULL},
        {EDGES, "5\n3\n0 1\n1 2\n2 3\n", "0 1 1/1 2 1/2 3 1", NULL},
        {EDGES, "7\n0 1\n1 2\n", NULL, "there are 2 and not 7"},
        {EDGES, "2 2\n0 1\n1 0\n", "0 1 1/1 0 1", NULL},
        {EDGES, "3 1\n0 1\n1 2\n0 2\n", "0 1 1/0 2 1/1 2 1/3 1 1", NULL},
    };
    readings_check(examples, COUNT_OF(examples));
}

SUITE(edge_lists, TEST(edges_are_sorted_and_each_kept_once), TEST(nodes_may_count_from_one_or_have_names),
      TEST(other_formats_of_edge_list_follow_their_header), TEST(a_line_of_counts_is_no_edge));
