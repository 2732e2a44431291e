/* The check of common/draw_names_host.h, for the draws that only a sequential model has. */
#ifndef DROVE_SEQUENTIAL_DRAW_NAMES_HOST_H
#define DROVE_SEQUENTIAL_DRAW_NAMES_HOST_H

#define draw_agent(...) DROVE_CHECKED_DRAW(draw_agent, __VA_ARGS__)
#ifdef DROVE_HAS_SPACE
#define draw_near(...) DROVE_CHECKED_DRAW(draw_near, __VA_ARGS__)
#endif
#ifdef DROVE_HAS_CELLS
#define draw_cell(...) DROVE_CHECKED_DRAW(draw_cell, __VA_ARGS__)
#define draw_empty_cell(...) DROVE_CHECKED_DRAW(draw_empty_cell, __VA_ARGS__)
#define draw_in_cell(...) DROVE_CHECKED_DRAW(draw_in_cell, __VA_ARGS__)
#define draw_cell_near(...) DROVE_CHECKED_DRAW(draw_cell_near, __VA_ARGS__)
#define draw_empty_cell_near(...) DROVE_CHECKED_DRAW(draw_empty_cell_near, __VA_ARGS__)
#endif
#ifdef NETWORK
#define draw_linked(...) DROVE_CHECKED_DRAW(draw_linked, __VA_ARGS__)
#define draw_edge(...) DROVE_CHECKED_DRAW(draw_edge, __VA_ARGS__)
#define draw_edge_of(...) DROVE_CHECKED_DRAW(draw_edge_of, __VA_ARGS__)
#endif

#endif
